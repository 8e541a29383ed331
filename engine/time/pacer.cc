#include "engine/time/pacer.h"

#include <algorithm>
#include <utility>

#include "engine/stream_rows.h"

namespace weir {
namespace {

class TimeCollector final : public RecordSink {
 public:
  explicit TimeCollector(const StreamDefinition& stream) : stream_(stream) {}

  std::span<const int64_t> times() const { return times_.times(); }

  void OnBatch(Batch& batch, std::span<const RecordId> /*records*/) override {
    times_.Append(stream_, batch);
  }
  void OnReject(RecordId /*record*/, std::string_view /*reason*/) override {}

 private:
  const StreamDefinition& stream_;
  RowTimes times_;
};

// The time of a file's first row that has one, unless that is far in or ahead of the clock.
int64_t FindFirstTime(const OpenPartition& file, int64_t clock) {
  constexpr int kMostChunks = 4;
  int chunks = 0;
  int64_t first = RowTimes::kNoTime;
  file.source->Preview(file.id, [&](const std::shared_ptr<const Chunk>& chunk) {
    TimeCollector collector(*file.stream);
    DecodeRows(*chunk, *file.stream, clock, kBatchRows, collector);
    const std::span<const int64_t> times = collector.times();
    const auto timed =
        std::ranges::find_if(times, [](int64_t time) { return time != RowTimes::kNoTime; });
    if (timed != times.end()) first = *timed;
    return timed != times.end() || ++chunks == kMostChunks;
  });
  return first <= clock ? first : kBeginningOfTime;
}

}  // namespace

void Pacer::Add(std::shared_ptr<OpenPartition> partition) {
  const int64_t time = partition->first_time.value_or(kBeginningOfTime);
  if (!partition->source->is_repeatable()) {
    others_.emplace(time, std::move(partition));
  } else if (partition->begun) {
    open_files_.emplace(time, std::move(partition));
  } else if (partition->first_time) {
    closed_files_.emplace(time, std::move(partition));
  } else {
    unseen_files_.push_back(std::move(partition));
  }
}

Reading Pacer::Read(int64_t clock, std::vector<PartitionEvent>& events) {
  while (!unseen_files_.empty()) {
    std::shared_ptr<OpenPartition> file = std::move(unseen_files_.front());
    unseen_files_.pop_front();
    if (file->ended) continue;
    file->first_time = FindFirstTime(*file, clock);
    events.push_back({file->partition, PartitionEvent::Kind::kStartsAt, *file->first_time});
    Add(std::move(file));
    return {};
  }

  const auto file = ChooseFile();
  const int64_t file_time = file == open_files_.end() ? kEndOfTime : file->first;
  int64_t limit = kEndOfTime;
  Reading awaited;
  for (auto next = Update(others_, others_.begin());
       next != others_.end() && next->first <= std::min(limit, file_time);
       next = Update(others_, std::next(next))) {
    const auto& [time, partition] = *next;
    if (auto chunk = partition->source->Read(partition->id)) return {partition, std::move(chunk)};
    if (awaited.from || !partition->source->Measure(partition->id).is_behind) continue;
    awaited.from = partition;
    limit = time + kSlack;
  }
  if (file == open_files_.end() || file_time > limit) return awaited;
  return {file->second, file->second->source->Read(file->second->id)};
}

// Returns the partition that is furthest behind, from `from` on. Times only rise, so those after it
// need no look.
Pacer::Queue::iterator Pacer::Update(Queue& queue, Queue::iterator from) const {
  while (from != queue.end()) {
    if (from->second->ended) {
      from = queue.erase(from);
      continue;
    }
    const int64_t time = watermarks_.newest(from->second->partition);
    if (time <= from->first) break;
    Queue::node_type node = queue.extract(from++);
    node.key() = time;
    const auto moved = queue.insert(std::move(node));
    if (from == queue.end() || time < from->first) return moved;
  }
  return from;
}

Pacer::Queue::iterator Pacer::ChooseFile() {
  const auto open = Update(open_files_, open_files_.begin());
  const auto closed = Update(closed_files_, closed_files_.begin());
  if (closed == closed_files_.end() || open_files_.size() >= kMostOpenFiles) return open;
  if (open != open_files_.end() && open->first <= closed->first) return open;
  return open_files_.insert(closed_files_.extract(closed));
}

}  // namespace weir
