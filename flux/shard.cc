#include "flux/shard.h"

#include <algorithm>

#include "stems/selection.h"

namespace weir {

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
  Activate(ResidentOf(*delivery.station)).Insert(received_);
}

void Shard::Advance(const Moment& moment, Output output, OnFailure on_failure) {
  ActivateDue(moment);
  std::ranges::sort(active_, {}, [](const Resident* resident) { return resident->station->id; });
  for (Resident* resident : active_) {
    const Station& station = *resident->station;
    StepTime time = {.ended = moment.ended, .clock = moment.clock, .step = moment.step};
    if (station.clock) time.watermark = TimersOf(*station.clock).watermark;
    resident->stem->Advance(time, [&](const Changes& changes) { output(station, changes); });
    resident->stem->TakeFailures(
        [&](MemberId member, RowState error) { on_failure(station, member, error); });
    resident->active = false;
    Record(*resident, resident->stem->bytes(), resident->stem->due());
  }
  active_.clear();
}

void Shard::ActivateDue(const Moment& moment) {
  for (const auto& [clock, watermark] : moment.watermarks) {
    Timers& timers = TimersOf(clock);
    timers.watermark = watermark;
    for (const auto& [due, station] : timers.due) {
      if (due > watermark) break;
      Activate(residents_.at(station));
    }
  }
  if (!moment.ended) return;
  for (auto& [id, resident] : residents_) Activate(resident);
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
