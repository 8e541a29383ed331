// The open sources, read by turns, and a few recent chunks of each stream to plan its index from.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/source.h"
#include "queries/shared/catalog.h"

namespace weir {

// Used by one thread at a time.
class Feeds {
 public:
  // `name` is empty for a source that no statement declared.
  void Add(std::string name, Stream& stream, std::unique_ptr<Source> source);
  void Drop(std::string_view name);
  void DropAllOf(const Stream& stream);
  bool Reads(const Stream& stream) const;

  struct Input {
    Stream* stream;
    std::shared_ptr<const Chunk> chunk;
  };
  // Waits a moment if no source has anything.
  std::optional<Input> Poll();
  bool ended() const;
  // From 0 to 1, if every source has a known end.
  std::optional<double> progress() const;

  // Brings the stream's index up to date.
  void Maintain(Stream& stream);

 private:
  struct Feed {
    std::string name;
    Stream* stream;
    std::unique_ptr<Source> source;
  };
  // Keeping every chunk for a while would push the next ones out of the cache, so few are kept.
  struct RecentChunks {
    void Offer(const std::shared_ptr<const Chunk>& chunk);

    std::deque<std::shared_ptr<const Chunk>> kept;  // The newest first.
    size_t kept_bytes = 0;
    size_t skipped_bytes = 0;
    std::weak_ptr<const Chunk> skipped_last;
  };

  std::vector<Feed> feeds_;
  size_t next_ = 0;
  absl::flat_hash_map<const Stream*, RecentChunks> recent_;
};

}  // namespace weir
