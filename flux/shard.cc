#include "flux/shard.h"

#include <algorithm>
#include <limits>

#include "stems/selection.h"

namespace weir {
namespace {

constexpr uint64_t kUsualChangesPerRow = 4;
constexpr uint64_t kRestPerChange = 4;
constexpr uint64_t kBytesWorthARow = 256;

// In rows. Long lists and texts count as several.
uint64_t WeightOf(const Batch& rows) {
  uint64_t bytes = 0;
  for (const Vector& column : rows.columns) {
    if (!IsVariableLength(column.type().id)) continue;
    for (uint32_t row = 0; row < rows.size; ++row) {
      if (column.state(row) == RowState::kValue) bytes += column.GetDatum(row).bytes().size();
    }
  }
  return rows.size + (bytes / kBytesWorthARow);
}

}  // namespace

void Shard::Start(const Station& station, IntakeId intake) {
  Activate(ResidentOf(station)).Start(intake);
}

void Shard::Receive(const Outbox& outbox, const Outbox::Delivery& delivery, const Moment& moment) {
  const RowIndexes origins = outbox.Open(delivery, received_);
  if (!moment.late.empty() && !origins.empty() && delivery.station->skips_late_rows) {
    on_time_.clear();
    for (uint32_t row = 0; row < origins.size(); ++row) {
      if (!moment.late[origins[row]]) on_time_.push_back(row);
    }
    if (on_time_.empty()) return;
    arena_.Reset();
    received_ = Select(received_, on_time_, arena_);
  }
  Resident& resident = ResidentOf(*delivery.station);
  resident.received += received_.rows.size;
  Activate(resident).Insert(received_);
}

void Shard::Advance(const Moment& moment, uint32_t stage, Output output, OnFailure on_failure) {
  for (const auto& [clock, watermark] : moment.watermarks) {
    Timers& timers = TimersOf(clock);
    timers.watermark = watermark;
    if (!moment.closing) timers.before_closing = watermark;
    ActivateUpTo(timers, watermark);
  }
  StepTime time = {.ended = moment.ended, .clock = moment.clock, .step = moment.step};
  if (const std::optional<Closing>& closing = moment.closing)
    time.closed = closing->stage == stage ? closing->frontier : kBeginningOfTime;
  if (time.frontier() != kBeginningOfTime) ActivateClosing(time.frontier());
  backlog_seen_ = moment.backlog > 0 ? backlog_seen_ + moment.backlog
                                     : std::max(backlog_seen_, last_rest_ends_);

  std::ranges::sort(active_, {}, [](const Resident* resident) { return resident->station->id; });
  for (Resident* resident : active_) {
    if (!moment.continues && resident->rests_until <= backlog_seen_) {
      Advance(*resident, time, moment.backlog > 0, output);
      resident->stem->TakeFailures(
          [&](MemberId member, RowState error) { on_failure(*resident->station, member, error); });
    }
    Record(*resident, resident->stem->bytes(), resident->stem->due());
  }
  std::erase_if(active_, [](const Resident* resident) { return !resident->active; });
}

void Shard::Advance(Resident& resident, StepTime time, bool may_rest, Output output) {
  const Station& station = *resident.station;
  if (station.clock) {
    const Timers& timers = TimersOf(*station.clock);
    time.watermark = timers.watermark;
    if (time.closed) time.closed = std::max(*time.closed, timers.before_closing);
  }
  uint64_t weight = 0;
  resident.stem->Advance(time, [&](const Changes& changes) {
    emitted_ += changes.rows.size;
    if (may_rest && !station.clock) weight += WeightOf(changes.rows);
    output(station, changes);
  });
  resident.active = false;
  const uint64_t earned = kUsualChangesPerRow * std::exchange(resident.received, 0);
  if (weight <= earned) return;
  resident.rests_until = backlog_seen_ + ((weight - earned) * kRestPerChange);
  last_rest_ends_ = std::max(last_rest_ends_, resident.rests_until);
}

void Shard::ActivateUpTo(const Timers& timers, int64_t time) {
  for (const auto& [due, station] : timers.due) {
    if (due > time) break;
    Activate(residents_.at(station));
  }
}

void Shard::ActivateClosing(int64_t frontier) {
  if (frontier == kEndOfTime) {
    for (auto& [id, resident] : residents_) Activate(resident);
  } else {
    for (const Timers& timers : timers_) ActivateUpTo(timers, frontier);
  }
}

int64_t Shard::FirstDueAfter(int64_t time) const {
  int64_t first = kEndOfTime;
  for (const Timers& timers : timers_) {
    const auto next = timers.due.upper_bound({time, std::numeric_limits<StationId>::max()});
    if (next != timers.due.end()) first = std::min(first, next->first);
  }
  return first;
}

const Stem* Shard::Find(const Station& station) const {
  const auto found = residents_.find(station.id);
  return found == residents_.end() ? nullptr : found->second.stem.get();
}

void Shard::Update(const Station& station, std::span<const IntakeId> dropped) {
  const auto found = residents_.find(station.id);
  if (found == residents_.end()) return;
  Resident& resident = found->second;
  if (!dropped.empty()) resident.stem->Forget(dropped);
  Record(resident, resident.stem->bytes(), resident.stem->due());
}

void Shard::Drop(const Station& station) {
  const auto found = residents_.find(station.id);
  if (found == residents_.end()) return;
  Record(found->second, 0, kEndOfTime);
  residents_.erase(found);
}

void Shard::Load(const Station& station, ByteReader& in) {
  ResidentOf(station).stem->Load(in);
  Update(station, {});
}

Shard::Resident& Shard::ResidentOf(const Station& station) {
  Resident& resident = residents_[station.id];
  if (!resident.stem) resident = {&station, station.op->MakeStem()};
  return resident;
}

Stem& Shard::Activate(Resident& resident) {
  if (!std::exchange(resident.active, true)) active_.push_back(&resident);
  return *resident.stem;
}

Shard::Timers& Shard::TimersOf(ClockId clock) {
  if (clock >= timers_.size()) timers_.resize(clock + 1);
  return timers_[clock];
}

void Shard::Record(Resident& resident, size_t bytes, int64_t due) {
  bytes_ += bytes - std::exchange(resident.bytes, bytes);
  const Station& station = *resident.station;
  if (!station.clock || due == resident.due) return;
  Timers& timers = TimersOf(*station.clock);
  timers.due.erase({std::exchange(resident.due, due), station.id});
  if (due != kEndOfTime) timers.due.emplace(due, station.id);
}

}  // namespace weir
