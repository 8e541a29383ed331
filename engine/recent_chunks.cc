#include "engine/recent_chunks.h"

#include <algorithm>

#include "engine/stream_rows.h"

namespace weir {
namespace {

constexpr size_t kMaxKeptBytes = size_t{1} << 20;
constexpr size_t kMaxKeptChunks = 256;
constexpr size_t kSmallChunkBytes = size_t{16} << 10;
constexpr size_t kBytesBetweenKeptChunks = size_t{8} << 20;

class Sampler : public RecordSink {
 public:
  Sampler(uint32_t rows, absl::FunctionRef<void(const Batch&)> take) : wanted_(rows), take_(take) {}

  bool satisfied() const { return taken_ >= wanted_; }

  void OnBatch(Batch& batch, std::span<const RecordId> /*records*/) override {
    if (satisfied()) return;
    taken_ += batch.size;
    take_(batch);
  }
  void OnReject(RecordId /*record*/, std::string_view /*reason*/) override {}

 private:
  uint32_t wanted_;
  uint32_t taken_ = 0;
  absl::FunctionRef<void(const Batch&)> take_;
};

}  // namespace

void RecentChunks::Offer(const std::shared_ptr<const Chunk>& chunk) {
  const size_t bytes = chunk->size_bytes();
  if (!kept_.empty() && bytes > kSmallChunkBytes && skipped_bytes_ < kBytesBetweenKeptChunks) {
    skipped_bytes_ += bytes;
    skipped_last_ = chunk;
    return;
  }
  skipped_bytes_ = 0;
  while (!kept_.empty() &&
         (kept_.size() >= kMaxKeptChunks || kept_bytes_ + bytes > kMaxKeptBytes)) {
    kept_bytes_ -= kept_.back()->size_bytes();
    kept_.pop_back();
  }
  kept_.push_front(chunk);
  kept_bytes_ += bytes;
}

void RecentChunks::Sample(const StreamDefinition& stream, int64_t clock, uint32_t rows,
                          absl::FunctionRef<void(const Batch&)> take) const {
  Sampler sampler(rows, take);
  const auto sample = [&](const std::shared_ptr<const Chunk>& chunk) {
    if (chunk && !sampler.satisfied())
      DecodeRows(*chunk, stream, clock, std::min(rows, kBatchRows), sampler);
  };
  sample(skipped_last_.lock());
  std::ranges::for_each(kept_, sample);
}

}  // namespace weir
