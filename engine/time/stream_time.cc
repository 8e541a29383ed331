#include "engine/time/stream_time.h"

#include <algorithm>

namespace weir {

void StreamTime::Apply(const PartitionEvent& event, int64_t clock) {
  using enum PartitionEvent::Kind;
  if (!rules_.tracks_partitions()) return;
  const std::string& name = event.partition.name;
  switch (event.kind) {
    case kOpened:
      Hold(name, clock);
      break;
    case kStartsAt:
      Raise(Hold(name, clock), event.time, clock);
      break;
    case kIdle:
    case kEnded:
      if (const auto found = partitions_.find(name); found != partitions_.end()) {
        Set(*found, {.newest = found->second.newest});
        if (event.kind == kEnded) partitions_.erase(found);
      }
      break;
    case kSilent:
      silent_until_ = std::max(silent_until_, event.time);
      break;
  }
}

void StreamTime::Admit(const std::string& partition, const RowTimes& rows, int64_t clock,
                       std::vector<LateRow>& late) {
  if (!rules_.column) {
    if (rows.has_rows()) newest_ = clock;
    return;
  }
  if (!rules_.lateness) {
    newest_ = std::max(newest_, Judge(rows, kBeginningOfTime, clock, late));
    return;
  }
  Partitions::value_type& holder = Hold(partition, clock);
  watermark_ = std::max(watermark_, WatermarkAt(Reach(), clock));
  const int64_t newest = Judge(rows, holder.second.newest, clock, late);
  Raise(holder, newest, clock);
  newest_ = std::max(newest_, newest);
}

// Goes through the rows of a partition whose newest time was `newest`, and returns the newest of
// those that are in time.
int64_t StreamTime::Judge(const RowTimes& rows, int64_t newest, int64_t clock,
                          std::vector<LateRow>& late) const {
  using enum LateRow::Reason;
  const int64_t limit = rules_.max_future ? clock + *rules_.max_future : kLastMicros;
  int64_t bound = std::max(watermark_, WatermarkAt(newest, clock));
  const RowTimes::Spread& spread = rows.spread();
  if (spread.oldest >= bound && spread.newest <= limit &&
      (!rules_.lateness || std::cmp_less_equal(spread.disorder, *rules_.lateness))) {
    return spread.newest;
  }

  // With no lateness, these keep the bound where it is.
  const int64_t cap = rules_.lateness ? clock : kBeginningOfTime;
  const int64_t lateness = rules_.lateness.value_or(0);
  const std::span<const int64_t> times = rows.times();
  int64_t found = kBeginningOfTime;
  for (uint32_t row = 0; row < times.size(); ++row) {
    const int64_t time = times[row];
    if (time < bound) [[unlikely]] {
      late.push_back({row, kBehindWatermark, time, bound});
    } else if (time > limit) [[unlikely]] {
      late.push_back({row, time == RowTimes::kNoTime ? kNoTime : kInTheFuture, time, limit});
    } else {
      found = std::max(found, time);
      bound = std::max(bound, std::min(time, cap) - lateness);
    }
  }
  return found;
}

void StreamTime::Finish() {
  if (rules_.column && newest_ != kBeginningOfTime)
    watermark_ = std::max(watermark_, newest_ - rules_.lateness.value_or(0));
}

bool StreamTime::Settle(int64_t clock) {
  if (rules_.tracks_partitions()) watermark_ = std::max(watermark_, WatermarkAt(Reach(), clock));
  return watermark_ > std::exchange(settled_, watermark_);
}

int64_t StreamTime::Reach() const {
  return holders_.empty() ? std::max(newest_, silent_until_) : holders_.begin()->first;
}

int64_t StreamTime::WatermarkAt(int64_t time, int64_t clock) const {
  if (time == kBeginningOfTime || !rules_.lateness) return kBeginningOfTime;
  return std::min(time, clock) - *rules_.lateness;
}

void StreamTime::Set(Partitions::value_type& partition, PartitionTime time) {
  auto& [name, old] = partition;
  if (old.holds) holders_.erase({old.newest, name});
  if (time.holds) holders_.emplace(time.newest, name);
  old = time;
}

StreamTime::Partitions::value_type& StreamTime::Hold(const std::string& name, int64_t clock) {
  Partitions::value_type& partition = *partitions_.try_emplace(name).first;
  if (!partition.second.holds) Set(partition, {partition.second.newest, clock, true});
  return partition;
}

void StreamTime::Raise(Partitions::value_type& partition, int64_t time, int64_t clock) {
  if (time > partition.second.newest) Set(partition, {time, clock, true});
}

int64_t StreamTime::newest(std::string_view partition) const {
  const auto found = partitions_.find(partition);
  return found == partitions_.end() ? kBeginningOfTime : found->second.newest;
}

std::optional<Holder> StreamTime::holder(int64_t clock) const {
  if (holders_.empty()) return std::nullopt;
  const auto& [name, time] = *partitions_.find(holders_.begin()->second);
  return Holder{{stream_.name, name}, clock - time.since, time.newest < newest_};
}

void StreamTime::ListPartitions(std::vector<Partition>& out) const {
  for (const auto& [name, time] : partitions_) out.push_back({stream_.name, name});
}

void StreamTime::Save(ByteWriter& out) const {
  out.Write(newest_);
  out.Write(silent_until_);
  out.Write(watermark_);
  out.Write<uint64_t>(partitions_.size());
  for (const auto& [name, time] : partitions_) {
    out.WriteBytes(name);
    out.Write(time.newest);
    out.Write(time.since);
    out.Write<uint8_t>(time.holds ? 1 : 0);
  }
}

void StreamTime::Load(ByteReader& in) {
  holders_.clear();
  partitions_.clear();
  newest_ = in.Read<int64_t>();
  silent_until_ = in.Read<int64_t>();
  settled_ = watermark_ = in.Read<int64_t>();
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    Partitions::value_type& partition = *partitions_.try_emplace(std::string(in.ReadBytes())).first;
    Set(partition, {in.Read<int64_t>(), in.Read<int64_t>(), in.Read<uint8_t>() != 0});
  }
}

}  // namespace weir
