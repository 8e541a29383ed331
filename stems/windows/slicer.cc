#include "stems/windows/slicer.h"

#include <algorithm>

#include "core/types/datetime.h"

namespace weir::windows {

void Slicer::Insert(const Changes& changes, WindowState& state) {
  ++calls_;
  const Cells& cells = state.cells;
  const Vector& times = changes.rows.columns[cells.time_column()];
  for (uint32_t row = 0; row < changes.rows.size; ++row) {
    if (times.state(row) != RowState::kValue) continue;
    const Timestamp time{times.Get<int64_t>(row)};
    if (!IsFinite(time)) continue;
    for (const CellId id : cells.OfIntake(changes.owners[row])) {
      const Cell& cell = cells.cell(id);
      const std::optional<Rung> floor = cell.ladder ? cell.ladder->FloorOf(changes.rows, row) : 0;
      if (!floor) continue;
      entries_.push_back({*floor, time.micros, id});
      rows_.push_back(row);
      serials_.push_back(cell.serial);
    }
    if (entries_.size() >= kBatchRows) AddEntries(changes, state);
  }
  if (!entries_.empty()) AddEntries(changes, state);
}

void Slicer::AddEntries(const Changes& changes, WindowState& state) {
  const Cells& cells = state.cells;
  std::vector<Vector> keys;
  for (size_t key = 0; key < cells.key_types().size(); ++key) {
    keys.push_back(changes.rows.columns[key].Gather(rows_, arena_));
  }
  groups_.resize(entries_.size());
  state.table.FindOrAdd(keys, serials_, {}, groups_);
  state.groups.resize(state.table.limit());

  for (size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    const Cell& cell = cells.cell(entry.cell);
    const Group& group = state.groups[groups_[i]];
    const Slice& current = group.current;
    const bool fits = current.span.Holds(entry.time) && current.bucket.floor == entry.floor &&
                      group.cut == cell.cut;
    state.pool.QueueRow(rows_[i], fits ? current.bucket.state : Open(entry, groups_[i], state),
                        cell.aggregates);
  }
  state.pool.AddRows(changes.rows);
  entries_.clear();
  rows_.clear();
  serials_.clear();
  arena_.Reset();
}

// Makes the entry's slice the current one of its group.
StateId Slicer::Open(const Entry& entry, GroupId id, WindowState& state) {
  const Cell& cell = state.cells.cell(entry.cell);
  Group& group = state.groups[id];
  Slice& current = group.current;
  const Window::Span span = SliceAround(entry.time, cell, state.cells);
  StateId found = kNoState;
  if (group.open > 0) {
    if (current.bucket.state != kNoState) {
      state.parked.try_emplace({id, current.span.start, current.span.end, current.bucket.floor},
                               current.bucket.state);
    }
    if (const auto at = state.parked.find({id, span.start, span.end, entry.floor});
        at != state.parked.end()) {
      found = at->second;
      state.parked.erase(at);
    }
  }
  if (found == kNoState) {
    found = state.pool.Allocate();
    state.closings.Add(span.end, {span.start, entry.floor, found, id});
    ++group.open;
  }
  current = {span, {entry.floor, found}};
  group.cell = entry.cell;
  group.cut = cell.cut;
  return found;
}

Window::Span Slicer::SliceAround(int64_t time, const Cell& cell, const Cells& cells) {
  if (cell.windows.back() >= panes_.size()) panes_.resize(cell.windows.back() + 1);
  Window::Span slice{kBeginningOfTime, kEndOfTime};
  for (const WindowId window : cell.windows) {
    KnownPane& pane = panes_[window];
    if (pane.call != calls_ || !pane.span.Holds(time)) {
      pane = {calls_, cells.window(window).PaneOf(time)};
    }
    slice = {std::max(slice.start, pane.span.start), std::min(slice.end, pane.span.end)};
  }
  return slice;
}

}  // namespace weir::windows
