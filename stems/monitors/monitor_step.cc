#include "stems/monitors/monitor_step.h"

#include <algorithm>
#include <utility>

#include "stems/monitors/prefetch.h"
#include "stems/monitors/results.h"

namespace weir::monitors {
namespace {

bool AnyAtOrAbove(uint32_t floor, Entries rows) {
  return std::ranges::any_of(rows, [floor](const Entry& row) { return row.floor >= floor; });
}

}  // namespace

void MonitorStep::Start(IntakeId intake) {
  const GroupId group = state_.table.FindOrAdd(intake, {}).first;
  state_.Open(group);
  visits_[VisitOf(group)].starts = true;
}

void MonitorStep::Insert(const Changes& changes) {
  thread_local std::vector<uint32_t> rows;
  thread_local std::vector<GroupId> groups;
  thread_local std::vector<GroupId> added;
  thread_local std::vector<Slot> slots;
  const Cells& cells = state_.cells;
  const size_t first = arrivals_.size();
  rows.clear();
  for (const IntakeId intake : changes.owners) PrefetchObject(cells[intake]);
  for (uint32_t row = 0; row < changes.rows.size; ++row) {
    const std::optional<int64_t> time =
        cells.rows_expire() ? TimeAt(changes.rows.columns[cells.key_types().size()], row) : 0;
    const std::optional<uint32_t> floor = cells[changes.owners[row]].FloorOf(changes.rows, row);
    if (!time || !floor) continue;
    rows.push_back(row);
    arrivals_.push_back({{.time = *time, .floor = *floor}});
  }
  if (rows.empty()) return;

  groups.resize(rows.size());
  slots.resize(rows.size());
  added.clear();
  state_.table.FindOrAdd(changes.rows.columns, changes.owners, rows, groups, &added);
  for (const GroupId group : added) state_.Open(group);
  for (const GroupId group : groups) __builtin_prefetch(&state_.groups[group]);
  state_.store.Add(changes.rows, rows, slots);
  for (size_t i = 0; i < rows.size(); ++i) {
    Arrival& arrival = arrivals_[first + i];
    arrival.row.slot = slots[i];
    arrival.visit = VisitOf(groups[i]);
    ++visits_[arrival.visit].rows;
  }
}

[[gnu::always_inline]] inline void MonitorStep::Prefetch(std::span<const Visit> next) const {
  constexpr size_t kLead = 2;
  if (next.size() > 3 * kLead) {
    PrefetchObject(state_.groups[next[3 * kLead].group]);
    PrefetchObject(*next[3 * kLead].cell);
  }
  if (next.size() > 2 * kLead) {
    const Group& group = state_.groups[next[2 * kLead].group];
    const Cell& cell = *next[2 * kLead].cell;
    group.rows.PrefetchEnds();
    PrefetchStart(std::span(group.tallies));
    PrefetchStart(std::span(group.awake));
    PrefetchStart(std::span(group.buckets));
    PrefetchStart(std::span(cell.meters));
    PrefetchStart(std::span(cell.lanes));
  }
  if (next.size() > kLead) {
    for (const Meter& meter : next[kLead].cell->meters) meter.Prefetch();
    state_.groups[next[kLead].group].rows.PrefetchValues(state_.store);
  }
}

void MonitorStep::Advance(int64_t watermark, Emit emit) {
  std::vector<GroupId> due;
  while (const std::optional<GroupId> group = state_.timers.Fire(watermark)) {
    __builtin_prefetch(&state_.groups[*group]);
    due.push_back(*group);
  }
  for (const GroupId group : due) VisitOf(group);

  const std::vector<Entry> arrivals = ArrivalsByVisit();
  Entries rest = arrivals;
  std::vector<GroupId> updated;
  for (Visit& visit : visits_) visit.cell = &state_.CellOf(visit.group);
  for (const Visit& visit : visits_) {
    Prefetch({&visit, visits_.data() + visits_.size()});
    state_.group_bytes -= state_.groups[visit.group].bytes();
    if (Run(visit, rest.first(visit.rows), watermark)) {
      updated.push_back(visit.group);
    } else {
      Leave(visit.group);
    }
    rest = rest.subspan(visit.rows);
  }

  // The order of visits depends on other members' rows, which must not show in a member's.
  if (!state_.cells.key_types().empty()) {
    std::ranges::stable_sort(updates_, {},
                             [&](const Update& update) { return state_.table.key(update.group); });
  }
  for (size_t begin = 0; begin < updates_.size(); begin += kBatchRows) {
    const size_t count = std::min<size_t>(kBatchRows, updates_.size() - begin);
    Apply(std::span(updates_).subspan(begin, count), emit);
  }
  for (const GroupId group : updated) {
    std::erase_if(state_.groups[group].awake, [](auto& awake) { return awake.state == kNoState; });
    Leave(group);
  }
}

uint32_t MonitorStep::VisitOf(GroupId group) {
  uint32_t& visit = state_.groups[group].visit;
  if (visit == Group::kUnvisited) {
    visit = visits_.size();
    visits_.push_back({group});
  }
  return visit;
}

std::vector<Entry> MonitorStep::ArrivalsByVisit() const {
  std::vector<uint32_t> next(visits_.size());
  for (size_t i = 1; i < visits_.size(); ++i) next[i] = next[i - 1] + visits_[i - 1].rows;
  std::vector<Entry> rows(arrivals_.size());
  for (const Arrival& arrival : arrivals_) rows[next[arrival.visit]++] = arrival.row;
  return rows;
}

bool MonitorStep::Run(const Visit& visit, Entries added, int64_t watermark) {
  Group& group = state_.groups[visit.group];
  const Cell& cell = *visit.cell;
  CatchUp(visit.group, cell);
  Keep(group, cell, added, watermark);
  ReadMeters(group, cell, added, visit.starts);
  WakeAlarmed(visit.group, cell);

  const size_t before = updates_.size();
  auto woken = alarms_.begin();
  for (Awake& awake : group.awake) {
    const Seat& seat = cell.seats[awake.seat];
    const Entries removed = expired_[seat.lane];
    if (woken != alarms_.end() && *woken == awake.seat) {
      ++woken;
      updates_.push_back({visit.group, &awake, &seat});
    } else if (AnyAtOrAbove(seat.floor, added) || AnyAtOrAbove(seat.floor, removed)) {
      updates_.push_back({visit.group, &awake, &seat, added, removed});
    }
  }
  return updates_.size() > before;
}

void MonitorStep::CatchUp(GroupId id, const Cell& cell) {
  Group& group = state_.groups[id];
  if (group.version != cell.version || cell.members < cell.seats.size()) {
    std::erase_if(group.awake, [&](const Awake& awake) {
      const bool stale = state_.IsStale(group, cell.seats[awake.seat]);
      if (stale) state_.states.Free(awake.state);
      return stale;
    });
  }
  if (group.version == cell.version) return;
  alarms_.clear();
  for (SeatId seat = 0; seat < cell.seats.size(); ++seat) {
    if (cell.seats[seat].version > group.version) alarms_.push_back(seat);
  }
  WakeAlarmed(id, cell);
  group.version = cell.version;
}

void MonitorStep::Keep(Group& group, const Cell& cell, Entries added, int64_t watermark) {
  expired_.assign(cell.lanes.size(), {});
  if (state_.cells.rows_expire()) {
    group.rows.Add(added, watermark);
    for (uint32_t lane = 0; lane < cell.lanes.size(); ++lane) {
      if (cell.lanes[lane].members > 0)
        expired_[lane] = group.rows.Expire(lane, cell.lanes[lane], watermark);
    }
    return;
  }
  thread_local std::vector<Slot> slots;
  thread_local std::vector<StateId> buckets;
  slots.clear();
  buckets.clear();
  for (const Entry& row : added) {
    StateId& bucket = group.buckets[row.floor];
    if (bucket == kNoState) bucket = state_.states.Allocate();
    buckets.push_back(bucket);
    slots.push_back(row.slot);
    state_.store.Free(row.slot);
  }
  for (const uint32_t aggregate : cell.aggregates)
    state_.states[aggregate].Add(state_.store.batch(), slots, buckets, {});
}

void MonitorStep::ReadMeters(Group& group, const Cell& cell, Entries added, bool starts) {
  alarms_.assign(cell.sleepless.begin(), cell.sleepless.end());
  std::span<Tally> rest(group.tallies);
  for (const Meter& meter : cell.meters) {
    const std::span<Tally> tallies = rest.first(meter.tallies());
    rest = rest.subspan(tallies.size());
    if (!tallies.empty() && cell.lanes[meter.lane()].members == 0) continue;
    const Entries removed = tallies.empty() ? Entries() : expired_[meter.lane()];
    if (starts || !added.empty() || !removed.empty())
      meter.Update(state_.store.batch(), added, removed, tallies, alarms_);
  }
}

void MonitorStep::WakeAlarmed(GroupId id, const Cell& cell) {
  Group& group = state_.groups[id];
  std::erase_if(alarms_,
                [&](SeatId seat) { return group.Find(seat) != nullptr || cell.seats[seat].gone; });
  if (alarms_.empty()) return;
  std::ranges::sort(alarms_);
  alarms_.erase(std::ranges::unique(alarms_).begin(), alarms_.end());
  for (const SeatId seat : alarms_) group.awake.push_back(state_.Wake(id, seat, state_.states));
  std::ranges::inplace_merge(group.awake, group.awake.end() - std::ssize(alarms_), {},
                             &Awake::seat);
}

void MonitorStep::Apply(std::span<const Update> updates, Emit emit) {
  const auto result_of = [&](const Update& update) -> ResultOf {
    const Awake& awake = *update.awake;
    return {update.group, state_.HasResult(awake.rows) ? awake.state : kNoState, update.seat};
  };
  arena_.Reset();
  std::vector<ResultOf> old_rows(updates.size());
  for (size_t i = 0; i < updates.size(); ++i) {
    if (!updates[i].added.empty() || !updates[i].removed.empty())
      old_rows[i] = result_of(updates[i]);
  }
  const Results before(state_, state_.states, old_rows, arena_);

  std::vector<ResultOf> new_rows(updates.size());
  for (size_t i = 0; i < updates.size(); ++i) {
    const auto& [group, awake, seat, added, removed] = updates[i];
    for (const int diff : {1, -1}) {
      const Entries rows = diff > 0 ? added : removed;
      const int64_t fed = state_.states.Feed(awake->state, *seat, state_.store, rows, diff);
      awake->rows += diff * fed;
      awake->debt -= fed;
    }
    new_rows[i] = result_of(updates[i]);
  }
  const Results after(state_, state_.states, new_rows, arena_);

  std::vector<uint32_t> taken_back;
  std::vector<uint32_t> given;
  for (uint32_t i = 0; i < updates.size(); ++i) {
    const bool was = before.IsWanted(i);
    const bool is = after.IsWanted(i);
    Awake& awake = *updates[i].awake;
    if (!is && awake.debt <= 0 && !updates[i].seat->sleepless)
      state_.states.Free(std::exchange(awake.state, kNoState));
    if (was && is && before.LooksSame(i, after)) continue;
    if (was) taken_back.push_back(i);
    if (is) given.push_back(i);
  }
  before.EmitRows(taken_back, -1, emit);
  after.EmitRows(given, 1, emit);
}

void MonitorStep::Leave(GroupId id) {
  Group& group = state_.groups[id];
  group.visit = Group::kUnvisited;
  const bool rows_expire = state_.cells.rows_expire();
  if (rows_expire) {
    const int64_t due = group.rows.Trim(state_.CellOf(id).lanes, state_.store);
    if (due != kEndOfTime) state_.timers.WakeBy(id, due);
  }
  state_.group_bytes += group.bytes();
  if (rows_expire && !state_.HasResult(std::ssize(group.rows))) state_.Erase(id);
}

}  // namespace weir::monitors
