#include "stems/windows/window_state.h"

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

void SaveHistory(const History& history, const StatePool& pool, ByteWriter& out) {
  out.Write(history.last_end);
  out.Write(history.tidying);
  out.Write<uint64_t>(history.levels.size());
  for (const double level : history.levels) out.Write(level);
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
  history->last_end = in.Read<int64_t>();
  history->tidying = in.Read<bool>();
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    history->levels.push_back(in.Read<double>());
  }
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

void WindowState::EraseIfIdle(GroupId group) {
  std::unique_ptr<History>& history = groups[group].history;
  if (history) {
    if (history->tidying || !history->runs.empty()) return;
    history_bytes -= history->bytes();
    history.reset();
  }
  if (groups[group].open == 0) table.Erase(group);
}

void WindowState::Sweep() {
  swept = cells.views_dropped();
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
    History& history = *groups[group].history;
    DropSlices(group, history.slices.size());
    history.tidying = false;
    EraseIfIdle(group);
    return true;
  });
  pool.Recycle();
}

size_t WindowState::bytes() const {
  return sizeof(WindowState) + table.bytes() + (groups.capacity() * sizeof(Group)) + pool.bytes() +
         (parked.capacity() * (sizeof(decltype(parked)::value_type) + 1)) + closings.bytes() +
         firings.bytes() + tidyings.bytes() + history_bytes;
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
    out.Write(group.history != nullptr);
    if (group.history) SaveHistory(*group.history, pool, out);
  });
  SaveTimers(closings, out, [&](const Closing& slice) {
    out.Write(slice.start);
    out.Write(slice.floor);
    pool.Save(slice.state, out);
    out.Write(numbers[slice.group]);
  });
  SaveTimers(firings, out,
             [&](const Firing& firing) { out.Write(Firing{numbers[firing.group], firing.run}); });
  SaveTimers(tidyings, out, [&](GroupId group) { out.Write(numbers[group]); });
}

void WindowState::Load(ByteReader& in) {
  swept = in.Read<uint64_t>();
  pool.LoadShape(cells, in);
  for (auto left = in.Read<uint64_t>(); left > 0; --left) {
    const auto serial = in.Read<Serial>();
    table.FindOrAdd(serial, in.ReadBytes());
    groups.push_back({.cell = in.Read<CellId>()});
    if (in.Read<bool>()) groups.back().history = LoadHistory(pool, in, history_bytes);
  }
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
  LoadTimers(firings, in, [&](int64_t) { return in.Read<Firing>(); });
  LoadTimers(tidyings, in, [&](int64_t) { return in.Read<GroupId>(); });
}

}  // namespace weir::windows
