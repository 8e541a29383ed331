#include "stems/monitors/results.h"

#include <algorithm>

namespace weir::monitors {
namespace {

template <typename T>
std::span<T> Allocate(Arena& arena, size_t count) {
  return {arena.Allocate<T>(count), count};
}

}  // namespace

Results::Results(const MonitorState& state, const States& states, std::span<const ResultOf> rows,
                 Arena& arena)
    : table_(state.table), rows_(rows), arena_(arena) {
  struct Wanted {
    std::vector<uint32_t> rows;
    std::vector<StateId> states;
  };
  thread_local std::vector<Wanted> by_aggregate;
  const auto& calls = state.cells.calls();
  if (by_aggregate.size() < calls.size()) by_aggregate.resize(calls.size());
  for (uint32_t row = 0; row < rows.size(); ++row) {
    if (rows[row].state == kNoState) continue;
    for (const uint32_t aggregate : rows[row].seat->aggregates) {
      by_aggregate[aggregate].rows.push_back(row);
      by_aggregate[aggregate].states.push_back(rows[row].state);
    }
  }

  columns_.reserve(calls.size());
  for (uint32_t aggregate = 0; aggregate < calls.size(); ++aggregate) {
    Wanted& wanted = by_aggregate[aggregate];
    const Type type = calls[aggregate].type;
    if (wanted.rows.empty()) {
      columns_.push_back(Vector::Constant(type, Datum::Null(type.id), rows.size(), arena));
      continue;
    }
    Vector& column = columns_.emplace_back(Vector::Allocate(type, rows.size(), arena));
    for (uint32_t row = 0; row < rows.size(); ++row) column.SetState(row, RowState::kNull);
    column.Scatter(states[aggregate].Finish(wanted.states, arena), wanted.rows);
    wanted.rows.clear();
    wanted.states.clear();
  }
}

bool Results::IsWanted(uint32_t row) const {
  if (rows_[row].state == kNoState) return false;
  const Seat& seat = *rows_[row].seat;
  return seat.unguarded || std::ranges::any_of(seat.guards, [&](const Seat::Guard& guard) {
           const Vector& column = columns_[guard.aggregate];
           return column.state(row) != RowState::kNull &&
                  !(guard.sign * NumberAt(column, row) < guard.loosest);
         });
}

bool Results::LooksSame(uint32_t row, const Results& other) const {
  const Seat& seat = *rows_[row].seat;
  const auto confuses = [&](const Seat::Guard& guard) {
    return guard.Confuses(guard.sign * NumberAt(columns_[guard.aggregate], row),
                          guard.sign * NumberAt(other.columns_[guard.aggregate], row));
  };
  if (seat.sees_only_guards && std::ranges::all_of(seat.guards, confuses)) return true;
  return std::ranges::all_of(seat.aggregates, [&](uint32_t aggregate) {
    const Vector& a = columns_[aggregate];
    const Vector& b = other.columns_[aggregate];
    return a.state(row) == b.state(row) &&
           (a.state(row) != RowState::kValue || a.GetDatum(row).bytes() == b.GetDatum(row).bytes());
  });
}

void Results::EmitRows(RowIndexes rows, int diff, Emit emit) const {
  if (rows.empty()) return;
  const std::span groups = Allocate<GroupId>(arena_, rows.size());
  const std::span members = Allocate<MemberId>(arena_, rows.size());
  const std::span diffs = Allocate<int8_t>(arena_, diff < 0 ? rows.size() : 0);
  for (size_t i = 0; i < rows.size(); ++i) {
    groups[i] = rows_[rows[i]].group;
    members[i] = rows_[rows[i]].seat->member;
  }
  std::ranges::fill(diffs, -1);
  Changes changes = {{.size = static_cast<uint32_t>(rows.size())}, members, diffs};
  table_.Unpack(groups, arena_, changes.rows.columns);
  for (const Vector& column : columns_) changes.rows.columns.push_back(column.Gather(rows, arena_));
  emit(changes);
}

}  // namespace weir::monitors
