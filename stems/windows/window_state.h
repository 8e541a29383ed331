// All that one SteM of a WindowOperator holds. A group is one key of one cell.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "stems/groups/group_table.h"
#include "stems/windows/cells.h"
#include "stems/windows/panes.h"
#include "stems/windows/state_pool.h"
#include "stems/windows/timers.h"

namespace weir::windows {

// The rows of one group that have one floor, in a span of time that no window of the cell cuts.
struct Slice {
  Window::Span span;
  Bucket bucket;
};

// A view that is putting a group's windows together, since they may be wanted. It waits for the end
// of the next one.
struct Run {
  ViewId view = 0;
  Serial serial = 0;
  int64_t next = 0;    // The start of that window.
  int64_t until = 0;   // The start of the first that is not known to be wanted.
  int64_t folded = 0;  // Slices that end by this time are in the panes, or are not needed.
  Panes panes;
};

// What a group keeps of its closed slices.
struct History {
  // Where the run with this serial is, or belongs.
  std::vector<Run>::iterator FindRun(Serial serial);
  // But for its runs' panes.
  size_t bytes() const {
    return sizeof(History) + (slices.capacity() * sizeof(Slice)) + (runs.capacity() * sizeof(Run));
  }

  std::vector<Slice> slices;  // By end.
  std::vector<Run> runs;      // By serial.
};

// What a group needs for each row that it holds, and each slice that it keeps.
struct Watch {
  HeldRows rows;
  Levels levels;
  bool tidying = false;  // Whether it is in `tidyings`, as it is while it has either.
};

struct Group {
  // The open slice that took its last row, if it has a state.
  Slice current;
  CellId cell = 0;
  uint32_t cut = 0;   // The cell's, when `current` was last found to fit it.
  uint32_t open = 0;  // Slices.
  std::unique_ptr<History> history;
};

struct WindowState {
  // An open slice, which waits for its end.
  struct Closing {
    int64_t start = 0;
    Rung floor = 0;
    StateId state = kNoState;
    GroupId group = 0;
  };
  // A held row that some views of a screen may want. It waits for the microsecond after its time.
  struct Alarm {
    GroupId group = 0;
    uint32_t screen = 0;
    double reading = 0;
    Rung height = 0;
  };
  struct Firing {
    GroupId group = 0;
    Serial run = 0;
  };
  using SliceKey = std::tuple<GroupId, int64_t, int64_t, Rung>;

  explicit WindowState(const Cells& cells) : cells(cells), table(cells.key_types()) {}

  // Null if the group's cell has gone.
  const Cell* CellOf(GroupId group) const {
    const Cell& cell = cells.cell(groups[group].cell);
    return cell.serial == table.intake(group) ? &cell : nullptr;
  }
  bool Tidying(GroupId group) const { return group < watches.size() && watches[group].tidying; }
  // The slice takes no more rows.
  void Seal(int64_t end, const Closing& slice);
  // Drops the first `count` of a group's closed slices.
  void DropSlices(GroupId group, size_t count);
  // The caller takes it out of `firings`.
  void DropRun(GroupId group, Serial serial);
  History& HistoryOf(GroupId group);
  // How long held rows may go untidied, as they also expire when others need their room. Groups
  // with
  // no key are few, and sure to be needed again.
  int64_t PatienceWithRows(int64_t reach) const {
    return cells.key_types().empty() ? 4 * reach : reach;
  }
  // For when a row or slice at `time` is past.
  void ScheduleTidying(GroupId group, int64_t time, int64_t reach);
  // Drops the held rows and closed slices that no window ending after `now` holds.
  void Tidy(GroupId group, int64_t now);
  void EraseIfIdle(GroupId group);
  // Frees all that belongs to cells and views that have gone.
  void Sweep();

  int64_t due() const {
    return std::min({closings.next(), alarms.next(), firings.next(), tidyings.next()});
  }
  // Groups and states: those in use, and those that it has memory for.
  size_t used() const { return table.size() + pool.used(); }
  size_t room() const { return table.limit() + pool.limit(); }
  bool empty() const { return table.size() == 0; }

  size_t bytes() const;
  void Measure(std::span<size_t> bytes_by_intake) const;
  // Groups and states are numbered afresh, which changes no result and no order.
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

  const Cells& cells;
  GroupTable table;  // Its intakes are the serials of cells.
  std::vector<Group> groups;
  std::vector<Watch> watches;  // By group, as far as they are needed.
  StatePool pool;
  // Open slices that are not the current ones of their groups.
  absl::flat_hash_map<SliceKey, StateId> parked;
  Timers<Closing> closings;
  Timers<Alarm> alarms;
  Timers<Firing> firings;
  Timers<GroupId> tidyings;
  int64_t frontier = kBeginningOfTime;  // Of the last step.
  size_t history_bytes = 0;
  uint64_t swept = 0;  // Cells::views_dropped at the last sweep.
};

// Keeps a total up to date with what happens to an object's bytes() during a scope.
template <typename T>
class Charge {
 public:
  Charge(size_t& total, const T& object) : total_(total), object_(object) {
    total_ -= object_.bytes();
  }
  ~Charge() { total_ += object_.bytes(); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;

 private:
  size_t& total_;
  const T& object_;
};

}  // namespace weir::windows
