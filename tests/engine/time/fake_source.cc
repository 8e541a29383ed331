#include "tests/engine/time/fake_source.h"

#include <algorithm>
#include <utility>

#include "tests/engine/time/timed_stream.h"

namespace weir::testing {
namespace {

class FakeChunk final : public Chunk {
 public:
  FakeChunk(PartitionId partition, std::vector<int64_t> times)
      : partition_(partition), times_(std::move(times)) {}

  void Decode(uint32_t /*batch_rows*/, RecordSink& sink) const override {
    for (RecordId record = 0; record < times_.size(); ++record) {
      TimestampTz time = {Seconds(times_[record])};
      RowState state = RowState::kValue;
      Batch batch = {1, {Vector(TypeId::kTimestampTz, 1, &time, &state)}};
      sink.OnBatch(batch, {&record, 1});
    }
  }
  std::string Locate(RecordId record) const override { return std::to_string(record); }
  std::string_view Bytes(RecordId /*record*/) const override { return {}; }
  size_t size_bytes() const override { return times_.size(); }
  PartitionId partition() const override { return partition_; }

 private:
  PartitionId partition_;
  std::vector<int64_t> times_;
};

}  // namespace

FakeSource::FakeSource(Kind kind, const std::string& prefix, size_t partitions)
    : logs(partitions), kind_(kind) {
  for (size_t i = 0; i < partitions; ++i) changes_.opened.push_back(prefix + std::to_string(i));
}

Source::PiecePtr FakeSource::ReadAny() {
  for (PartitionId partition = 0; partition < logs.size(); ++partition) {
    if (PiecePtr chunk = Read(partition)) return chunk;
  }
  return nullptr;
}

Source::PiecePtr FakeSource::Read(PartitionId partition) {
  Log& log = logs[partition];
  if (log.ended || log.is_delayed || !log.is_reachable) return nullptr;
  log.is_open = true;
  most_open = std::max<size_t>(most_open, std::ranges::count_if(logs, &Log::is_open));
  PiecePtr chunk;
  if (!log.chunks.empty()) {
    chunk = std::make_shared<FakeChunk>(partition, std::move(log.chunks.front()));
    log.chunks.pop_front();
  }
  if (kind_ == Kind::kFiles && log.chunks.empty()) {
    log = {.ended = true};
    changes_.ended.push_back(partition);
  }
  return chunk;
}

PartitionChanges FakeSource::TakeChanges() { return std::exchange(changes_, {}); }

Backlog FakeSource::Measure(PartitionId partition) {
  const Log& log = logs[partition];
  if (!log.is_reachable) return {};
  return log.chunks.empty() ? Backlog{.empty_ago = news_age} : Backlog{.is_behind = true};
}

void FakeSource::Preview(PartitionId partition,
                         absl::FunctionRef<bool(const PiecePtr&)> satisfied) {
  for (const std::vector<int64_t>& times : logs[partition].chunks) {
    if (satisfied(std::make_shared<FakeChunk>(partition, times))) return;
  }
}

bool FakeSource::ended() const { return std::ranges::all_of(logs, &Log::ended); }

}  // namespace weir::testing
