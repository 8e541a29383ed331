#include "stems/windows/closer.h"

#include <algorithm>

#include <utility>

#include "core/types/interval.h"

namespace weir::windows {
namespace {

// For each rung, the closed slices that a group keeps before its views must take them over.
constexpr size_t kMaxKeptSlices = 512;

bool Crowded(const History& history, const Cell& cell) {
  return history.slices.size() > kMaxKeptSlices * (cell.ladder ? cell.ladder->size() : 1);
}

// False only if no member has the part in its range, a threshold that the reading meets, and the
// consent of `also`.
bool MayWant(const View& view, const WindowState::Alarm& alarm, const auto& also) {
  size_t patience = 128;
  for (const Seat& seat : view.seats) {
    if (seat.rung > alarm.height) return false;
    if ((seat.threshold <= alarm.reading && also(seat)) || --patience == 0) return true;
  }
  return false;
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
    for (const WindowState::Alarm& alarm : state_.alarms.Take(now_)) {
      if (const Cell* cell = state_.CellOf(alarm.group)) RaiseForRow(alarm, *cell);
    }
    for (const GroupId group : std::exchange(crowded_, {})) FoldAll(group, *state_.CellOf(group));
    Fire(state_.firings.Take(now_));
    Tidy(state_.tidyings.Take(now_));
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
    for (size_t i = 0; i < cell->screens.size(); ++i) {
      if (cell->screens[i].reads())
        readings_[*cell->audiences[i].guarded].states.push_back(slice.state);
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
  for (const Audience& audience : cell.audiences) {
    for (const Audience::Watcher& watcher : audience.watchers) {
      output_.Add(cells_.view(watcher.view), state_.table.key(slice.group), {slice.start, now_},
                  {&bucket, 1});
    }
  }
}

void Closer::Keep(const Closing& slice, const Cell& cell) {
  History& history = state_.HistoryOf(slice.group);
  {
    const Charge charge(state_.history_bytes, history);
    history.slices.push_back({{slice.start, now_}, {slice.floor, slice.state}});
  }
  if (Crowded(history, cell)) crowded_.push_back(slice.group);
  state_.watches.resize(state_.table.limit());
  Watch& watch = state_.watches[slice.group];
  // A slice that was cut for windows which have gone may be longer than the reach.
  const int64_t reach = cell.limits.reach;
  if (!watch.tidying)
    state_.ScheduleTidying(slice.group, std::max(slice.start, now_ - reach), reach);
  cell.ReadScreens(
      now_ - 1, watch.levels,
      [&](uint32_t screen, const Screen&) {
        Readings& readings = readings_[*cell.audiences[screen].guarded];
        return readings.estimates[readings.taken++];
      },
      [&](uint32_t screen, double reading) {
        Raise({slice.group, screen, reading, slice.floor}, cell, slice.start);
      });
}

void Closer::RaiseForRow(const WindowState::Alarm& alarm, const Cell& cell) {
  const int64_t time = now_ - 1;
  if (alarm.reading == Screen::kAlarm) return Raise(alarm, cell, time);
  Raise(alarm, cell, time,
        AverageScreen::For(cell, alarm.screen, cells_, state_.watches[alarm.group].rows, time));
}

void Closer::Raise(const WindowState::Alarm& alarm, const Cell& cell, int64_t time,
                   const std::optional<AverageScreen>& second_look) {
  const bool by_range = cell.ladder && cell.screens[alarm.screen].blames_parts();
  for (const Audience::Watcher& watcher : cell.audiences[alarm.screen].watchers) {
    if (alarm.reading < watcher.trigger) continue;
    if (by_range || second_look) {
      const View& view = cells_.view(watcher.view);
      const int64_t pane_start = second_look ? cells_.window(view.window).PaneOf(time).start : 0;
      const auto may_reach = [&](const Seat& seat) {
        return !second_look || second_look->MayReach(seat, pane_start);
      };
      if (!MayWant(view, alarm, may_reach)) continue;
    }
    Wake(alarm.group, watcher, time);
  }
}

void Closer::Wake(GroupId group, const Audience::Watcher& watcher, int64_t time) {
  History& history = state_.HistoryOf(group);
  const auto run = history.FindRun(watcher.serial);
  const bool running = run != history.runs.end() && run->serial == watcher.serial;
  if (running && time < run->until) return;
  const View& view = cells_.view(watcher.view);
  if (time <= view.newest) return;
  const Window& window = cells_.window(view.window);
  const int64_t until = window.NextStart(window.StartAtOrBefore(time));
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

// What they need is far apart in memory. A loop for each link lets the misses overlap.
void Closer::Fire(std::span<const WindowState::Firing> firings) {
  constexpr size_t kAtOnce = 16;
  while (!firings.empty()) {
    const auto some = firings.first(std::min(firings.size(), kAtOnce));
    firings = firings.subspan(some.size());
    for (const auto& [group, run] : some) {
      __builtin_prefetch(state_.groups[group].history.get());
      __builtin_prefetch(&state_.watches[group]);
    }
    for (const auto& [group, run] : some)
      __builtin_prefetch(state_.groups[group].history->runs.data());
    for (const auto& [group, run] : some) {
      const View& view = cells_.view(state_.groups[group].history->FindRun(run)->view);
      __builtin_prefetch(&view);
      __builtin_prefetch(&view.rungs);
    }
    for (const WindowState::Firing& firing : some) Fire(firing);
  }
}

void Closer::Fire(const WindowState::Firing& firing) {
  Run& run = *state_.groups[firing.group].history->FindRun(firing.run);
  const View& view = cells_.view(run.view);
  if (view.serial == run.serial) {
    const Window& window = cells_.window(view.window);
    // At the end of time, several windows end at once.
    do {
      Fold(firing.group, run);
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
void Closer::Fold(GroupId group, Run& run) {
  const View& view = cells_.view(run.view);
  const Window& window = cells_.window(view.window);
  const Charge charge(state_.history_bytes, run.panes);
  tally_.Start(view);

  const std::vector<Slice>& slices = state_.groups[group].history->slices;
  const auto end_of = [](const Slice& slice) { return slice.span.end; };
  auto slice = std::ranges::upper_bound(slices, run.folded, {}, end_of);
  const HeldRows& held = state_.watches[group].rows;
  const Word* row = held.From(std::max(run.folded, run.next));
  const auto next_slice = [&] {
    while (slice != slices.end() &&
           (slice->span.start <= view.newest || slice->span.start < run.next))
      ++slice;
    return slice == slices.end() ? kEndOfTime : slice->span.start;
  };
  const auto next_row = [&, last = held.end()] { return row == last ? kEndOfTime : *row; };

  for (int64_t time = 0; (time = std::min(next_slice(), next_row())) < now_;) {
    const Window::Span pane = window.PaneOf(time);
    const int64_t end = std::min(pane.end, now_);
    run.panes.Reopen(pane.start, tally_);
    for (; next_slice() < end; ++slice, ++folds_) tally_.Add(slice->bucket);
    const Word* const first = row;
    while (next_row() < end) row += held.stride();
    if (row != first) tally_.Add({first, row}, held.stride(), cells_.cell(view.cell));
    run.panes.Push(pane.start, tally_);
  }
  run.folded = now_;
}

// Lets go of all closed slices, so that a long window beside a short one holds few.
void Closer::FoldAll(GroupId group, const Cell& cell) {
  History& history = *state_.groups[group].history;
  if (history.slices.empty()) return;
  // An open window that holds any of them holds the one that starts last.
  const auto start_of = [](const Slice& slice) { return slice.span.start; };
  const int64_t start = start_of(*std::ranges::max_element(history.slices, {}, start_of));
  for (const Audience& audience : cell.audiences) {
    for (const Audience::Watcher& watcher : audience.watchers) Wake(group, watcher, start);
  }
  for (Run& run : history.runs) {
    if (cells_.view(run.view).serial == run.serial) Fold(group, run);
  }
  state_.DropSlices(group, history.slices.size());
  FlushIfFull();
}

void Closer::Tidy(std::span<const GroupId> groups) {
  constexpr size_t kAhead = 4;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i + (2 * kAhead) < groups.size()) {
      __builtin_prefetch(&state_.groups[groups[i + (2 * kAhead)]].cell);
      __builtin_prefetch(&state_.watches[groups[i + (2 * kAhead)]]);
    }
    if (i + kAhead < groups.size()) {
      __builtin_prefetch(&cells_.cell(state_.groups[groups[i + kAhead]].cell));
    }
    state_.Tidy(groups[i], now_);
    FlushIfFull();
  }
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
