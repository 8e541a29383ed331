// A few recent chunks of a stream, to plan its index from.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <deque>
#include <memory>

#include "ingest/source.h"
#include "queries/plan.h"

namespace weir {

// Keeping every chunk for a while would push the next ones out of the cache, so few are kept.
class RecentChunks {
 public:
  void Offer(const std::shared_ptr<const Chunk>& chunk);
  // Decodes about `rows` rows, the newest chunks first.
  void Sample(const StreamDefinition& stream, int64_t clock, uint32_t rows,
              absl::FunctionRef<void(const Batch&)> take) const;

 private:
  std::deque<std::shared_ptr<const Chunk>> kept_;  // The newest first.
  size_t kept_bytes_ = 0;
  size_t skipped_bytes_ = 0;
  std::weak_ptr<const Chunk> skipped_last_;
};

}  // namespace weir
