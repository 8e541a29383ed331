#include "stems/monitors/monitor_state.h"

#include <algorithm>
#include <array>
#include <bit>

namespace weir::monitors {
namespace {

// Passing over this many rows costs about what adding one to a state does.
constexpr int64_t kRowsPassedOver = 16;

using TallyImage = std::array<std::byte, sizeof(Tally)>;

template <typename Visit>
void ForEachState(const Group& group, Visit visit) {
  for (const Awake& awake : group.awake) visit(awake.state);
  for (const StateId bucket : group.buckets) {
    if (bucket != kNoState) visit(bucket);
  }
}

}  // namespace

const Awake* Group::Find(SeatId seat) const {
  const auto found = std::ranges::lower_bound(awake, seat, {}, &Awake::seat);
  return found != awake.end() && found->seat == seat ? &*found : nullptr;
}

MonitorState::MonitorState(const Cells& cells)
    : cells(cells),
      table(cells.key_types()),
      store(cells.key_types().size() + (cells.rows_expire() ? 1 : 0)) {
  Follow();
}

void MonitorState::Follow() {
  store.Follow(cells.input());
  states.Follow(cells);
}

void MonitorState::Open(GroupId id) {
  groups.resize(table.limit());
  const Cell& cell = CellOf(id);
  Group& group = groups[id];
  group.version = cell.version;
  group.tallies.resize(cell.tallies);
  if (cells.rows_expire()) {
    group.rows = RecentRows(cell.lanes.size());
  } else {
    group.buckets.assign(cell.floors, kNoState);
  }
  group_bytes += group.bytes();
}

void MonitorState::Erase(GroupId id) {
  group_bytes -= groups[id].bytes();
  const Group group = std::move(groups[id]);
  std::destroy_at(&groups[id]);
  std::construct_at(&groups[id]);
  ForEachState(group, [&](StateId state) { states.Free(state); });
  for (const Entries rows : group.rows.All()) {
    for (const Entry& row : rows) store.Free(row.slot);
  }
  timers.Cancel(id);
  table.Erase(id);
}

Awake MonitorState::Wake(GroupId id, SeatId seat_id, States& into) const {
  const Group& group = groups[id];
  const Seat& seat = CellOf(id).seats[seat_id];
  Awake awake = {seat_id, into.Allocate()};
  if (cells.rows_expire()) {
    for (const Entries rows : group.rows.InLane(seat.lane)) {
      awake.rows += into.Feed(awake.state, seat, store, rows, 1);
      awake.debt += std::ssize(rows) / kRowsPassedOver;
    }
    awake.debt += awake.rows;
  } else {
    std::vector<StateId> from(group.buckets.begin() + seat.floor, group.buckets.end());
    std::erase(from, kNoState);
    const std::vector<StateId> to(from.size(), awake.state);
    for (const uint32_t aggregate : seat.aggregates)
      into[aggregate].Merge(states[aggregate], from, to);
    awake.debt = std::ssize(from);
    awake.rows = from.empty() ? 0 : 1;  // None will be taken back, so one is as good as all.
  }
  return awake;
}

bool MonitorState::IsStale(const Group& group, const Seat& seat) const {
  return seat.gone || (cells.rows_expire() && seat.version > group.version);
}

void MonitorState::CompactGroups() {
  const std::vector<GroupId> kept = table.Compact();
  KeepOnly(kept, groups);
  timers.Renumber(kept);
}

size_t MonitorState::bytes() const {
  return sizeof *this + table.bytes() + (groups.capacity() * sizeof(Group)) + group_bytes +
         store.bytes() + states.bytes() + timers.bytes();
}

void MonitorState::Measure(std::span<size_t> bytes_by_intake) const {
  table.ForEach([&](GroupId id) {
    const Group& group = groups[id];
    size_t& bytes = bytes_by_intake[table.intake(id)];
    bytes += table.BytesOf(id) + sizeof group + group.bytes();
    bytes += group.rows.size() * store.row_bytes();
    ForEachState(group, [&](StateId state) { bytes += states.BytesOf(state); });
  });
}

void MonitorState::Save(ByteWriter& out) const {
  table.Save(out);
  timers.Save(out);
  table.ForEach([&](GroupId id) {
    const Group& group = groups[id];
    const Cell& cell = CellOf(id);
    out.Write(group.version);
    for (const Tally& tally : group.tallies) out.Write(std::bit_cast<TallyImage>(tally));
    group.rows.Save(store, out);
    for (const StateId bucket : group.buckets) {
      out.Write(bucket != kNoState);
      if (bucket != kNoState) states.Save(bucket, cell.aggregates, out);
    }
    out.Write(group.awake.size());
    for (const Awake& awake : group.awake) {
      out.Write(awake.seat);
      out.Write(awake.rows);
      out.Write(awake.debt);
      states.Save(awake.state, cell.seats[awake.seat].aggregates, out);
    }
  });
}

void MonitorState::Load(ByteReader& in) {
  table.Load(in);
  timers.Load(in);
  groups.resize(table.limit());
  table.ForEach([&](GroupId id) {
    Open(id);
    Group& group = groups[id];
    const Cell& cell = CellOf(id);
    group_bytes -= group.bytes();
    group.version = in.Read<uint32_t>();
    for (Tally& tally : group.tallies) tally = std::bit_cast<Tally>(in.Read<TallyImage>());
    group.rows.Load(store, in);
    for (StateId& bucket : group.buckets) {
      if (in.Read<bool>()) bucket = states.Load(cell.aggregates, in);
    }
    for (auto left = in.Read<size_t>(); left > 0; --left) {
      Awake& awake = group.awake.emplace_back();
      awake.seat = in.Read<SeatId>();
      awake.rows = in.Read<int64_t>();
      awake.debt = in.Read<int64_t>();
      awake.state = states.Load(cell.seats[awake.seat].aggregates, in);
    }
    group_bytes += group.bytes();
  });
}

}  // namespace weir::monitors
