#include "engine/feeds.h"

#include <algorithm>
#include <chrono>

#include "engine/stream_rows.h"

namespace weir {
namespace {

using std::chrono::milliseconds;

// How long a stop or a statement may have to wait for an idle sequencer.
constexpr milliseconds kIdleWait(10);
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

void Feeds::RecentChunks::Offer(const std::shared_ptr<const Chunk>& chunk) {
  const size_t bytes = chunk->size_bytes();
  if (!kept.empty() && bytes > kSmallChunkBytes && skipped_bytes < kBytesBetweenKeptChunks) {
    skipped_bytes += bytes;
    skipped_last = chunk;
    return;
  }
  skipped_bytes = 0;
  while (!kept.empty() && (kept.size() >= kMaxKeptChunks || kept_bytes + bytes > kMaxKeptBytes)) {
    kept_bytes -= kept.back()->size_bytes();
    kept.pop_back();
  }
  kept.push_front(chunk);
  kept_bytes += bytes;
}

void Feeds::Add(std::string name, Stream& stream, std::unique_ptr<Source> source) {
  feeds_.push_back({std::move(name), &stream, std::move(source)});
}

void Feeds::Drop(std::string_view name) {
  std::erase_if(feeds_, [name](const Feed& feed) { return feed.name == name; });
}

void Feeds::DropAllOf(const Stream& stream) {
  std::erase_if(feeds_, [&](const Feed& feed) { return feed.stream == &stream; });
  recent_.erase(&stream);
}

bool Feeds::Reads(const Stream& stream) const {
  return std::ranges::count(feeds_, &stream, &Feed::stream) > 0;
}

std::optional<Feeds::Input> Feeds::Poll() {
  Feed* idle = nullptr;
  const auto poll = [this](Feed& feed, milliseconds timeout) -> std::optional<Input> {
    std::shared_ptr<const Chunk> chunk = feed.source->Poll(timeout);
    if (!chunk) return std::nullopt;
    recent_[feed.stream].Offer(chunk);
    return Input{feed.stream, std::move(chunk)};
  };
  for (size_t tried = 0; tried < feeds_.size(); ++tried) {
    Feed& feed = feeds_[next_++ % feeds_.size()];
    if (feed.source->ended()) continue;
    if (std::optional<Input> input = poll(feed, milliseconds(0))) return input;
    if (!feed.source->ended()) idle = &feed;
  }
  return idle == nullptr ? std::nullopt : poll(*idle, kIdleWait);
}

bool Feeds::ended() const {
  return std::ranges::all_of(feeds_, [](const Feed& feed) { return feed.source->ended(); });
}

std::optional<double> Feeds::progress() const {
  double read = 0;
  double total = 0;
  for (const Feed& feed : feeds_) {
    const std::optional<Source::Extent> extent = feed.source->extent();
    if (!extent) return std::nullopt;
    read += static_cast<double>(extent->read);
    total += static_cast<double>(extent->total);
  }
  return total > 0 ? std::optional(read / total) : std::nullopt;
}

void Feeds::Maintain(Stream& stream) {
  const RecentChunks& recent = recent_[&stream];
  stream.plan.filters().Maintain([&](uint32_t rows, absl::FunctionRef<void(const Batch&)> take) {
    Sampler sampler(rows, take);
    const auto sample = [&](const std::shared_ptr<const Chunk>& chunk) {
      if (chunk && !sampler.satisfied())
        DecodeRows(*chunk, stream.definition, std::min(rows, kBatchRows), sampler);
    };
    sample(recent.skipped_last.lock());
    std::ranges::for_each(recent.kept, sample);
  });
}

}  // namespace weir
