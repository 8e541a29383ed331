// All that one SteM of a MonitorOperator holds between steps. A group is one key of one cell.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "stems/groups/group_table.h"
#include "stems/held/timers.h"
#include "stems/monitors/cells.h"
#include "stems/monitors/recent_rows.h"
#include "stems/monitors/states.h"

namespace weir::monitors {

// A seat that has an exact state for a group. Its readers have the row that this gives. Of a seat
// that sleeps, they have none.
struct Awake {
  SeatId seat = 0;
  StateId state = kNoState;
  int64_t rows = 0;
  // It stays awake for this many more rows, so that waking costs no more than staying awake.
  int64_t debt = 0;
};

struct Group {
  static constexpr uint32_t kUnvisited = std::numeric_limits<uint32_t>::max();

  // Null if the seat sleeps.
  const Awake* Find(SeatId seat) const;
  // But for its rows' values and its states.
  size_t bytes() const {
    return rows.bytes() + SpilledBytes(tallies) + (awake.capacity() * sizeof(Awake)) +
           (buckets.capacity() * sizeof(StateId));
  }

  uint32_t visit = kUnvisited;  // Its place among those of this step.
  // Seats with later versions have given their readers a row by Replay, and have yet to be woken.
  uint32_t version = 0;
  absl::InlinedVector<Tally, 1> tallies;  // Those of each meter in turn.
  std::vector<Awake> awake;               // By seat.
  // A seat wakes from the rows if they expire, and otherwise from a state for each floor.
  RecentRows rows;
  std::vector<StateId> buckets;
};

struct MonitorState {
  explicit MonitorState(const Cells& cells);

  // Catches up with columns and aggregates that have been added.
  void Follow();
  const Cell& CellOf(GroupId group) const { return cells[table.intake(group)]; }
  // Readies a group that the table has just added.
  void Open(GroupId id);
  void Erase(GroupId id);
  // Builds the seat's state in `into`.
  Awake Wake(GroupId id, SeatId seat, States& into) const;
  // Whether a state that the seat has is of no more use. It may lack values that now pass.
  bool IsStale(const Group& group, const Seat& seat) const;
  // Whether the seat's result has a row for a group, given how many rows of the group it takes.
  bool HasResult(int64_t rows) const { return rows > 0 || cells.key_types().empty(); }

  void CompactGroups();
  size_t bytes() const;
  void Measure(std::span<size_t> bytes_by_intake) const;
  // Slots and states are numbered afresh, which changes no result and no order.
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

  const Cells& cells;
  GroupTable table;
  std::vector<Group> groups;
  RowStore store;
  States states;
  Timers timers;
  size_t group_bytes = 0;
};

}  // namespace weir::monitors
