#include "stems/monitors/results.h"

#include <algorithm>

#include "stems/aggregates/state/estimates.h"

namespace weir::monitors {
namespace {

// NaN for an error.
double NumberAt(const Vector& column, uint32_t row) {
  if (column.state(row) != RowState::kValue) return kNoEstimate;
  return VisitType(column.type().id, [&]<typename T>(T) -> double {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(column.Get<T>(row));
    if constexpr (std::is_same_v<T, Numeric>) return RoughDouble(column.Get<T>(row));
    return kNoEstimate;
  });
}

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

Results::Verdict Results::Judge(uint32_t row) const {
  if (rows_[row].state == kNoState) return Verdict::kUnwanted;
  const Seat& seat = *rows_[row].seat;
  if (seat.unguarded) return Verdict::kWanted;
  bool wanted = false;
  bool settled = seat.sees_only_guards;
  for (const Seat::Guard& guard : seat.guards) {
    const Vector& column = columns_[guard.aggregate];
    const double value = guard.sign * NumberAt(column, row);
    wanted |= column.state(row) != RowState::kNull && !(value < guard.loosest);
    settled &= value > guard.strictest;
  }
  if (!wanted) return Verdict::kUnwanted;
  return settled ? Verdict::kSettled : Verdict::kWanted;
}

bool Results::IsSame(uint32_t row, const Results& other) const {
  return std::ranges::all_of(rows_[row].seat->aggregates, [&](uint32_t aggregate) {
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
