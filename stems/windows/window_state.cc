#include "stems/windows/window_state.h"

#include <bit>
#include <utility>

namespace weir::windows {
namespace {

template <typename T, typename SaveOne>
void SaveTimers(const Timers<T>& timers, ByteWriter& out, SaveOne save) {
  timers.ForEach([&](int64_t time, const T& thing) {
    out.Write(true);
    out.Write(time);
    save(thing);
  });
  out.Write(false);
}

template <typename T, typename LoadOne>
void LoadTimers(Timers<T>& timers, ByteReader& in, LoadOne load) {
  while (in.Read<bool>()) {
    const auto time = in.Read<int64_t>();
    timers.Add(time, load(time));
  }
}

void SaveWatch(const Watch& watch, ByteWriter& out) {
  watch.rows.Save(out);
  out.Write(watch.levels.clock);
  out.Write<uint64_t>(watch.levels.totals.size());
  for (const double level : watch.levels.totals) out.Write(level);
}

Watch LoadWatch(ByteReader& in) {
  Watch watch{.tidying = true};
  watch.rows.Load(in);
  watch.levels.clock = in.Read<int64_t>();
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    watch.levels.totals.push_back(in.Read<double>());
  }
  return watch;
}

void SaveHistory(const History& history, const StatePool& pool, ByteWriter& out) {
  out.Write<uint64_t>(history.slices.size());
  for (const Slice& slice : history.slices) {
    out.Write(slice.span);
    out.Write(slice.bucket.floor);
    pool.Save(slice.bucket.state, out);
  }
  out.Write<uint64_t>(history.runs.size());
  for (const Run& run : history.runs) {
    out.Write(run.view);
    out.Write(run.serial);
    for (const int64_t time : {run.next, run.until, run.folded}) out.Write(time);
    run.panes.Save(pool, out);
  }
}

std::unique_ptr<History> LoadHistory(StatePool& pool, ByteReader& in, size_t& bytes) {
  auto history = std::make_unique<History>();
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    history->slices.push_back({in.Read<Window::Span>(), {in.Read<Rung>(), pool.Load(in)}});
  }
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    Run run{in.Read<ViewId>(), in.Read<Serial>(), in.Read<int64_t>(), in.Read<int64_t>(),
            in.Read<int64_t>()};
    run.panes.Load(pool, in);
    bytes += run.panes.bytes();
    history->runs.push_back(std::move(run));
  }
  bytes += history->bytes();
  return history;
}

}  // namespace

std::vector<Run>::iterator History::FindRun(Serial serial) {
  return std::ranges::lower_bound(runs, serial, {}, &Run::serial);
}

void WindowState::Seal(int64_t end, const Closing& slice) {
  Group& group = groups[slice.group];
  --group.open;
  if (group.current.bucket.state == slice.state) {
    group.current = {};
  } else {
    parked.erase({slice.group, slice.start, end, slice.floor});
  }
}

void WindowState::DropSlices(GroupId group, size_t count) {
  const Cell* cell = CellOf(group);
  const AggregateIds& aggregates = cell != nullptr ? cell->aggregates : cells.all_aggregates();
  History& history = *groups[group].history;
  const Charge charge(history_bytes, history);
  std::vector<Slice>& slices = history.slices;
  for (size_t i = 0; i < count; ++i) pool.Release(slices[i].bucket.state, aggregates);
  slices.erase(slices.begin(), slices.begin() + static_cast<ptrdiff_t>(count));
  if (slices.size() * 8 < slices.capacity()) slices.shrink_to_fit();
}

void WindowState::DropRun(GroupId group, Serial serial) {
  History& history = *groups[group].history;
  const auto run = history.FindRun(serial);
  const View& view = cells.view(run->view);
  history_bytes -= run->panes.bytes();
  run->panes.DropBefore(kEndOfTime, pool,
                        view.serial == serial ? view.aggregates : cells.all_aggregates());
  history.runs.erase(run);
}

History& WindowState::HistoryOf(GroupId group) {
  std::unique_ptr<History>& history = groups[group].history;
  if (!history) {
    history = std::make_unique<History>();
    history_bytes += history->bytes();
  }
  return *history;
}

// The time is rounded up, so that many slices and many groups go together.
void WindowState::ScheduleTidying(GroupId group, int64_t time, int64_t reach) {
  const auto grain = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(reach / 2) | 1));
  const __int128 past = (__int128{time} + reach) | (grain - 1);
  tidyings.Add(static_cast<int64_t>(std::min<__int128>(past, kEndOfTime)), group);
  watches[group].tidying = true;
}

void WindowState::Tidy(GroupId group, int64_t now) {
  const Cell* cell = CellOf(group);
  // Even in a cell that has gone, a row outlasts its alarm.
  const int64_t reach = cell != nullptr ? cell->limits.reach : 1;
  Watch& watch = watches[group];
  {
    const Charge charge(history_bytes, watch.rows);
    watch.rows.Expire(reach, now);
    watch.rows.Shrink();
  }
  if (const History* history = groups[group].history.get()) {
    const auto needed = std::ranges::find_if(history->slices, [&](const Slice& slice) {
      return now != kEndOfTime && slice.span.start > now - reach;
    });
    DropSlices(group, needed - history->slices.begin());
    if (!history->slices.empty()) {
      ScheduleTidying(group, history->slices.front().span.start, reach);
      return;
    }
  }
  if (!watch.rows.empty()) {
    ScheduleTidying(group, watch.rows.newest(), PatienceWithRows(reach));
    return;
  }
  watch = {};
  EraseIfIdle(group);
}

void WindowState::EraseIfIdle(GroupId group) {
  std::unique_ptr<History>& history = groups[group].history;
  if (history) {
    if (!history->slices.empty() || !history->runs.empty()) return;
    history_bytes -= history->bytes();
    history.reset();
  }
  if (groups[group].open == 0 && !Tidying(group)) table.Erase(group);
}

void WindowState::Sweep() {
  swept = cells.views_dropped();
  alarms.EraseIf([&](int64_t, const Alarm& alarm) { return CellOf(alarm.group) == nullptr; });
  closings.EraseIf([&](int64_t end, const Closing& slice) {
    if (CellOf(slice.group) != nullptr) return false;
    Seal(end, slice);
    pool.Release(slice.state, cells.all_aggregates());
    EraseIfIdle(slice.group);
    return true;
  });
  firings.EraseIf([&](int64_t, const Firing& firing) {
    const ViewId view = groups[firing.group].history->FindRun(firing.run)->view;
    if (cells.view(view).serial == firing.run) return false;
    DropRun(firing.group, firing.run);
    EraseIfIdle(firing.group);
    return true;
  });
  tidyings.EraseIf([&](int64_t, GroupId group) {
    if (CellOf(group) != nullptr) return false;
    Tidy(group, kEndOfTime);
    return true;
  });
  pool.Recycle();
}

size_t WindowState::bytes() const {
  return sizeof(WindowState) + table.bytes() + (groups.capacity() * sizeof(Group)) + pool.bytes() +
         (parked.capacity() * (sizeof(decltype(parked)::value_type) + 1)) + closings.bytes() +
         alarms.bytes() + (watches.capacity() * sizeof(Watch)) + firings.bytes() +
         tidyings.bytes() + history_bytes;
}

void WindowState::Measure(std::span<size_t> bytes_by_intake) const {
  const auto charge = [&](GroupId group, size_t bytes) {
    if (CellOf(group) != nullptr) bytes_by_intake[cells.IntakeOf(groups[group].cell)] += bytes;
  };
  closings.ForEach([&](int64_t, const Closing& slice) {
    charge(slice.group, sizeof slice + pool.BytesOf(slice.state));
  });
  table.ForEach([&](GroupId group) {
    size_t bytes = sizeof(Group) + table.BytesOf(group);
    if (Tidying(group)) bytes += sizeof(Watch) + watches[group].rows.bytes();
    if (const History* history = groups[group].history.get()) {
      bytes += history->bytes();
      for (const Slice& slice : history->slices) bytes += pool.BytesOf(slice.bucket.state);
      for (const Run& run : history->runs)
        bytes += run.panes.bytes() + run.panes.BytesOfStates(pool);
    }
    charge(group, bytes);
  });
}

void WindowState::Save(ByteWriter& out) const {
  out.Write(swept);
  out.Write(frontier);
  pool.SaveShape(out);
  out.Write<uint64_t>(table.size());
  std::vector<GroupId> numbers(table.limit());
  GroupId saved = 0;
  table.ForEach([&](GroupId id) {
    const Group& group = groups[id];
    numbers[id] = saved++;
    out.Write(table.intake(id));
    out.WriteBytes(table.key(id));
    out.Write(group.cell);
    out.Write(Tidying(id));
    if (Tidying(id)) SaveWatch(watches[id], out);
    out.Write(group.history != nullptr);
    if (group.history) SaveHistory(*group.history, pool, out);
  });
  SaveTimers(closings, out, [&](const Closing& slice) {
    out.Write(slice.start);
    out.Write(slice.floor);
    pool.Save(slice.state, out);
    out.Write(numbers[slice.group]);
  });
  SaveTimers(alarms, out, [&](const Alarm& alarm) {
    out.Write(numbers[alarm.group]);
    out.Write(alarm.screen);
    out.Write(alarm.reading);
    out.Write(alarm.height);
  });
  SaveTimers(firings, out,
             [&](const Firing& firing) { out.Write(Firing{numbers[firing.group], firing.run}); });
  SaveTimers(tidyings, out, [&](GroupId group) { out.Write(numbers[group]); });
}

void WindowState::Load(ByteReader& in) {
  swept = in.Read<uint64_t>();
  frontier = in.Read<int64_t>();
  pool.LoadShape(cells, in);
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    const auto serial = in.Read<Serial>();
    table.FindOrAdd(serial, in.ReadBytes());
    groups.push_back({.cell = in.Read<CellId>()});
    if (in.Read<bool>()) {
      watches.resize(groups.size());
      watches.back() = LoadWatch(in);
      history_bytes += watches.back().rows.bytes();
    }
    if (in.Read<bool>()) groups.back().history = LoadHistory(pool, in, history_bytes);
  }
  if (history_bytes > 0) watches.resize(groups.size());
  LoadTimers(closings, in, [&](int64_t end) {
    const Closing slice{in.Read<int64_t>(), in.Read<Rung>(), pool.Load(in), in.Read<GroupId>()};
    Group& group = groups[slice.group];
    if (group.open++ == 0) {
      group.current = {{slice.start, end}, {slice.floor, slice.state}};
    } else {
      parked.emplace(SliceKey(slice.group, slice.start, end, slice.floor), slice.state);
    }
    return slice;
  });
  LoadTimers(alarms, in, [&](int64_t) {
    return Alarm{in.Read<GroupId>(), in.Read<uint32_t>(), in.Read<double>(), in.Read<Rung>()};
  });
  LoadTimers(firings, in, [&](int64_t) { return in.Read<Firing>(); });
  LoadTimers(tidyings, in, [&](int64_t) { return in.Read<GroupId>(); });
}

}  // namespace weir::windows
