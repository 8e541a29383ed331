#include "stems/windows/slicer.h"

#include <algorithm>

#include "core/types/datetime.h"

namespace weir::windows {
namespace {

// Few enough that what one pass fetches is still in the cache for the next.
constexpr size_t kEntriesAtOnce = 256;

template <size_t kLines = 1>
[[gnu::always_inline]] inline void Prefetch(const void* address) {
  for (size_t line = 0; line < kLines; ++line) {
    __builtin_prefetch(static_cast<const char*>(address) + (line * kCacheLine));
  }
}

}  // namespace

void Slicer::Insert(const Changes& changes, WindowState& state) {
  ++calls_;
  const Cells& cells = state.cells;
  const Batch& rows = changes.rows;
  for (const IntakeId intake : changes.owners) Prefetch(&cells.OfIntake(intake));
  columns_.resize(std::max(columns_.size(), cells.input().size()));
  any_null_ = false;
  for (const uint16_t column : cells.held_columns()) {
    any_null_ |= !columns_[column].Read(rows.columns[column], rows.size);
  }

  for (uint32_t row = 0; row < rows.size;) {
    row = ListEntries(changes, row, cells);
    FindHeights(rows);
    if (entries_.empty()) continue;
    FindGroups(rows, state);
    if (any_holds_) state.watches.resize(state.table.limit());
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (any_holds_) FetchAhead(i, state);
      const Entry& entry = entries_[i];
      if (entry.cell->holds && Hold(rows, entry, groups_[i], state)) continue;
      state.pool.QueueRow(entry.row, SliceFor(entry, groups_[i], state), entry.cell->aggregates);
    }
    state.pool.AddRows(rows);
  }
}

uint32_t Slicer::ListEntries(const Changes& changes, uint32_t row, const Cells& cells) {
  entries_.clear();
  watches_fetched_ = rows_fetched_ = 0;
  const Vector times = changes.rows.columns[cells.time_column()];
  for (; row < changes.rows.size && entries_.size() < kEntriesAtOnce; ++row) {
    if (times.state(row) != RowState::kValue) continue;
    const Timestamp time{times.Get<int64_t>(row)};
    if (!IsFinite(time)) continue;
    for (const CellId id : cells.OfIntake(changes.owners[row])) {
      Entry& entry = entries_.emplace_back();
      entry.cell = &cells.cell(id);
      entry.time = time.micros;
      entry.row = row;
      entry.id = id;
      Prefetch<2>(entry.cell);
    }
  }
  return row;
}

void Slicer::FindHeights(const Batch& rows) {
  any_ladder_ = any_holds_ = false;
  for (const Entry& entry : entries_) {
    const Ladder* ladder = entry.cell->ladder.get();
    Prefetch(ladder != nullptr ? static_cast<const void*>(ladder) : entry.cell);
    any_ladder_ |= ladder != nullptr;
    any_holds_ |= entry.cell->holds;
  }
  if (!any_ladder_) return;
  size_t kept = 0;
  for (const Entry& entry : entries_) {
    const Ladder* ladder = entry.cell->ladder.get();
    Rung height = 0;
    const bool taken = ladder == nullptr || ladder->FindHeight(rows, entry.row, height);
    entries_[kept] = entry;
    entries_[kept].height = height;
    kept += taken ? 1 : 0;
  }
  entries_.resize(kept);
}

void Slicer::FindGroups(const Batch& rows, WindowState& state) {
  const size_t count = entries_.size();
  rows_.resize(count);
  serials_.resize(count);
  groups_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    rows_[i] = entries_[i].row;
    serials_[i] = entries_[i].cell->serial;
  }
  std::vector<Vector> keys;
  for (size_t key = 0; key < state.cells.key_types().size(); ++key) {
    keys.push_back(rows.columns[key].Gather(rows_, arena_));
  }
  state.table.FindOrAdd(keys, serials_, {}, groups_);
  arena_.Reset();
  state.groups.resize(state.table.limit());
  if (keys.empty() || any_holds_) return;
  for (const GroupId group : groups_) Prefetch(&state.groups[group]);
}

// The watch first, and once that has come, the place of its next row.
inline void Slicer::FetchAhead(size_t entry, const WindowState& state) {
  constexpr size_t kAhead = 10;
  for (; watches_fetched_ < std::min(entry + (2 * kAhead), entries_.size()); ++watches_fetched_) {
    Prefetch<2>(&state.watches[groups_[watches_fetched_]]);
    Prefetch(&entries_[watches_fetched_].cell->screens.back());
  }
  for (; rows_fetched_ < std::min(entry + kAhead, entries_.size()); ++rows_fetched_) {
    state.watches[groups_[rows_fetched_]].rows.PrefetchNext();
  }
}

[[gnu::always_inline]] inline bool Slicer::Hold(const Batch& rows, const Entry& entry,
                                                GroupId group, WindowState& state) {
  const Cell& cell = *entry.cell;
  Watch& watch = state.watches[group];
  if (watch.rows.paused(entry.time)) return false;
  const auto lacks = [&](uint16_t column) {
    return rows.columns[column].state(entry.row) != RowState::kValue;
  };
  if (any_null_ && std::ranges::any_of(cell.columns, lacks)) return false;
  Word* word = nullptr;
  {
    const Charge charge(state.history_bytes, watch.rows);
    word = watch.rows.Add(entry.time, cell.limits, state.frontier);
  }
  if (word == nullptr) return false;
  word += 1;
  if (cell.ladder) *word++ = entry.height;
  for (const uint16_t column : cell.columns) {
    const WordColumn& source = columns_[column];
    const Word* value = &source.words[size_t{entry.row} * source.width];
    *word++ = value[0];
    for (uint32_t i = 1; i < source.width; ++i) *word++ = value[i];
  }
  if (!watch.tidying) {
    state.groups[group].cell = entry.id;
    state.ScheduleTidying(group, entry.time, state.PatienceWithRows(cell.limits.reach));
  }

  cell.ReadScreens(
      entry.time, watch.levels,
      [&](uint32_t, const Screen& screen) {
        return screen.column() ? columns_[*screen.column()].estimates[entry.row] : 1.0;
      },
      [&](uint32_t screen, double reading) {
        state.alarms.Add(entry.time + 1, {group, screen, reading, entry.height});
      });
  return true;
}

// Makes it the current one of its group.
StateId Slicer::SliceFor(const Entry& entry, GroupId id, WindowState& state) {
  const Cell& cell = *entry.cell;
  Group& group = state.groups[id];
  Slice& current = group.current;
  const Rung floor = cell.ladder ? cell.ladder->FloorAt(entry.height) : 0;
  if (current.span.Holds(entry.time) && current.bucket.floor == floor && group.cut == cell.cut) {
    return current.bucket.state;
  }
  const Window::Span span = SpanAround(entry.time, cell, state.cells);
  StateId found = kNoState;
  if (group.open > 0) {
    if (current.bucket.state != kNoState) {
      state.parked.try_emplace({id, current.span.start, current.span.end, current.bucket.floor},
                               current.bucket.state);
    }
    if (const auto at = state.parked.find({id, span.start, span.end, floor});
        at != state.parked.end()) {
      found = at->second;
      state.parked.erase(at);
    }
  }
  if (found == kNoState) {
    found = state.pool.Allocate();
    state.closings.Add(span.end, {span.start, floor, found, id});
    ++group.open;
  }
  current = {span, {floor, found}};
  group.cell = entry.id;
  group.cut = cell.cut;
  return found;
}

Window::Span Slicer::SpanAround(int64_t time, const Cell& cell, const Cells& cells) {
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
