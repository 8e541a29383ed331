#include "stems/windows/closer.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "core/types/interval.h"

namespace weir::windows {
namespace {

// For each rung, the closed slices that a group keeps before its views must take them over.
constexpr size_t kMaxKeptSlices = 512;

bool Crowded(const History& history, const Cell& cell) {
  return history.slices.size() > kMaxKeptSlices * (cell.ladder ? cell.ladder->size() : 1);
}

}  // namespace

void Closer::AdvanceTo(int64_t frontier) {
  readings_.resize(cells_.calls().size());
  while (!state_.empty() && state_.due() <= frontier) {
    now_ = state_.due();
    const std::vector<Closing> slices = state_.closings.Take(now_);
    for (std::span rest(slices); !rest.empty();) {
      const size_t count = std::min<size_t>(rest.size(), kBatchRows);
      Close(rest.first(count));
      rest = rest.subspan(count);
    }
    for (const GroupId group : std::exchange(crowded_, {})) FoldAll(group, *state_.CellOf(group));
    for (const WindowState::Firing& firing : state_.firings.Take(now_)) Fire(firing);
    for (const GroupId group : state_.tidyings.Take(now_)) Tidy(group);
  }
  Flush();
}

void Closer::Close(std::span<const Closing> slices) {
  Estimate(slices);
  for (const Closing& slice : slices) {
    state_.Seal(now_, slice);
    const Cell* cell = state_.CellOf(slice.group);
    if (cell != nullptr && !cell->direct) {
      Keep(slice, *cell);
      continue;
    }
    if (cell != nullptr) EmitWhole(slice, *cell);
    state_.pool.Release(slice.state, cell != nullptr ? cell->aggregates : cells_.all_aggregates());
    state_.EraseIfIdle(slice.group);
  }
  FlushIfFull();
}

// Keep takes the estimates in the same order.
void Closer::Estimate(std::span<const Closing> slices) {
  for (const Closing& slice : slices) {
    const Cell* cell = state_.CellOf(slice.group);
    if (cell == nullptr || cell->direct) continue;
    for (const Screen& screen : cell->screens) {
      if (screen.reads()) readings_[*screen.aggregate()].states.push_back(slice.state);
    }
  }
  for (uint32_t aggregate = 0; aggregate < readings_.size(); ++aggregate) {
    auto& [states, estimates, taken] = readings_[aggregate];
    if (states.empty()) continue;
    estimates.resize(states.size());
    state_.pool[aggregate].Estimate(states, estimates);
    states.clear();
    taken = 0;
  }
}

void Closer::EmitWhole(const Closing& slice, const Cell& cell) {
  const Window& window = cells_.window(cell.windows[0]);
  // It may lie between two windows.
  if (Compare(window.size(), window.slide()) < 0 &&
      window.StartAtOrBefore(slice.start) != slice.start) {
    return;
  }
  const Bucket bucket{slice.floor, slice.state};
  for (const Screen& screen : cell.screens) {
    for (const Screen::Watcher& watcher : screen.watchers()) {
      output_.Add(cells_.view(watcher.view), state_.table.key(slice.group), {slice.start, now_},
                  {&bucket, 1});
    }
  }
}

void Closer::Keep(const Closing& slice, const Cell& cell) {
  std::unique_ptr<History>& kept = state_.groups[slice.group].history;
  if (!kept) {
    kept = std::make_unique<History>();
    kept->last_end = now_;
    state_.history_bytes += kept->bytes();
  }
  History& history = *kept;
  {
    const Charge charge(state_.history_bytes, history);
    history.slices.push_back({{slice.start, now_}, {slice.floor, slice.state}});
  }
  if (!history.tidying) ScheduleTidying(slice.group, cell);
  if (Crowded(history, cell)) crowded_.push_back(slice.group);

  const double micros = static_cast<double>(__int128{now_} - history.last_end);
  history.last_end = now_;
  history.levels.resize(cell.screens.size());
  for (size_t i = 0; i < cell.screens.size(); ++i) {
    const Screen& screen = cell.screens[i];
    double reading = Screen::kAlarm;
    if (screen.reads()) {
      Readings& readings = readings_[*screen.aggregate()];
      reading = screen.Read(readings.estimates[readings.taken++], micros, history.levels[i]);
    }
    if (reading < screen.trigger()) continue;
    for (const Screen::Watcher& watcher : screen.watchers()) {
      if (reading >= watcher.trigger) Wake(slice.group, watcher, slice.start);
    }
  }
}

void Closer::Wake(GroupId group, const Screen::Watcher& watcher, int64_t slice_start) {
  History& history = *state_.groups[group].history;
  const auto run = history.FindRun(watcher.serial);
  const bool running = run != history.runs.end() && run->serial == watcher.serial;
  if (running && slice_start < run->until) return;
  const View& view = cells_.view(watcher.view);
  if (slice_start <= view.newest) return;
  const Window& window = cells_.window(view.window);
  const int64_t until = window.NextStart(window.StartAtOrBefore(slice_start));
  if (running) {
    run->until = until;
    return;
  }
  const int64_t first = window.FirstOpenStart(now_ - 1);
  if (first >= until) return;
  const Charge charge(state_.history_bytes, history);
  history.runs.insert(run, {watcher.view, watcher.serial, first, until, first});
  state_.firings.Add(window.EndOf(first), {group, watcher.serial});
}

void Closer::Fire(const WindowState::Firing& firing) {
  History& history = *state_.groups[firing.group].history;
  Run& run = *history.FindRun(firing.run);
  const View& view = cells_.view(run.view);
  if (view.serial == run.serial) {
    const Window& window = cells_.window(view.window);
    // At the end of time, several windows end at once.
    do {
      Fold(history, run);
      output_.Add(view, state_.table.key(firing.group), {run.next, now_}, run.panes.Total(tally_));
      run.next = window.NextStart(run.next);
      const Charge charge(state_.history_bytes, run.panes);
      run.panes.DropBefore(run.next, state_.pool, view.aggregates);
    } while (run.next < run.until && now_ == kEndOfTime);
  }
  if (view.serial == run.serial && run.next < run.until) {
    state_.firings.Add(cells_.window(view.window).EndOf(run.next), firing);
  } else {
    state_.DropRun(firing.group, firing.run);
    state_.EraseIfIdle(firing.group);
  }
  FlushIfFull();
}

// Brings the run's panes up to now.
void Closer::Fold(const History& history, Run& run) {
  const View& view = cells_.view(run.view);
  const Window& window = cells_.window(view.window);
  const Charge charge(state_.history_bytes, run.panes);
  tally_.Start(view);
  Window::Span pane;
  const auto end_of = [](const Slice& slice) { return slice.span.end; };
  const auto first = std::ranges::upper_bound(history.slices, run.folded, {}, end_of);
  for (const Slice& slice : std::span(first, history.slices.end())) {
    const int64_t start = slice.span.start;
    if (start <= view.newest || start < run.next) continue;
    if (!pane.Holds(start)) {
      run.panes.Push(pane.start, tally_);
      pane = window.PaneOf(start);
      run.panes.Reopen(pane.start, tally_);
    }
    tally_.Add(slice.bucket);
    ++folds_;
  }
  run.panes.Push(pane.start, tally_);
  run.folded = now_;
}

// Lets go of all closed slices, so that a long window beside a short one holds few.
void Closer::FoldAll(GroupId group, const Cell& cell) {
  History& history = *state_.groups[group].history;
  if (history.slices.empty()) return;
  // An open window that holds any of them holds the one that starts last.
  const auto start_of = [](const Slice& slice) { return slice.span.start; };
  const int64_t start = start_of(*std::ranges::max_element(history.slices, {}, start_of));
  for (const Screen& screen : cell.screens) {
    for (const Screen::Watcher& watcher : screen.watchers()) Wake(group, watcher, start);
  }
  for (Run& run : history.runs) {
    if (cells_.view(run.view).serial == run.serial) Fold(history, run);
  }
  state_.DropSlices(group, history.slices.size());
  FlushIfFull();
}

void Closer::Tidy(GroupId group) {
  History& history = *state_.groups[group].history;
  const Cell* cell = state_.CellOf(group);
  const auto needed = std::ranges::find_if(history.slices, [&](const Slice& slice) {
    return cell != nullptr && now_ != kEndOfTime && slice.span.start > now_ - cell->reach;
  });
  state_.DropSlices(group, needed - history.slices.begin());
  history.tidying = false;
  if (history.slices.empty()) {
    state_.EraseIfIdle(group);
  } else {
    ScheduleTidying(group, *cell);
  }
  FlushIfFull();
}

// When its first slice is past, rounded up so that many slices and many groups go together.
void Closer::ScheduleTidying(GroupId group, const Cell& cell) {
  History& history = *state_.groups[group].history;
  const auto grain =
      static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(cell.reach / 2) | 1));
  const __int128 past = __int128{history.slices.front().span.start} + cell.reach;
  const auto rounded = static_cast<int64_t>(std::min<__int128>(past | (grain - 1), kEndOfTime));
  state_.tidyings.Add(std::max(rounded, now_), group);
  history.tidying = true;
}

void Closer::FlushIfFull() {
  if (output_.waiting() + state_.pool.released() + folds_ >= kBatchRows * 2) Flush();
}

void Closer::Flush() {
  state_.pool.Merge();
  output_.Flush();
  state_.pool.Recycle();
  folds_ = 0;
}

}  // namespace weir::windows
