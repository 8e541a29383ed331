// A few recent rows of a stream that comes from no source, to plan its index from.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>

#include "core/arena.h"
#include "core/columns/batch.h"

namespace weir {

class RowSample {
 public:
  // Any thread may, during steps. It keeps about `wanted` rows.
  // Returns whether it has that many.
  bool Offer(const Batch& batch, size_t wanted);

  // These two are for between steps.
  void ForEach(absl::FunctionRef<void(const Batch&)> take) const;
  void Clear();

 private:
  struct Kept {
    Arena arena;
    Batch rows;
  };

  std::atomic<uint64_t> offers_ = 0;
  std::atomic<size_t> rows_ = 0;
  std::mutex mutex_;
  std::list<Kept> kept_;  // The oldest first.
};

}  // namespace weir
