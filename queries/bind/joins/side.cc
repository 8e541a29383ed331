#include "queries/bind/joins/side.h"

#include <algorithm>
#include <utility>

#include "queries/bind/joins/deferred_errors.h"
#include "queries/bind/rewriting.h"

namespace weir {
namespace {

bool ReadsStream(std::span<const Branch> branches) {
  return std::ranges::any_of(branches, [](const Branch& branch) {
    return branch.operation ? ReadsStream(branch.operation->branches) : branch.has_input();
  });
}

void Shift(Windowing& windows, uint32_t first, Builder& builder) {
  const auto shift = [&](ExprPtr& expr) {
    const auto replace = [&](const ExprPtr& part) {
      return part->kind == Expr::Kind::kColumn ? MakeColumn(first + part->index, part->type)
                                               : nullptr;
    };
    expr = Rewrite(expr, replace, builder, windows.token);
  };
  windows.start += first;
  shift(windows.time);
  std::ranges::for_each(windows.keys, shift);
}

}  // namespace

Side Side::Of(Rows rows, uint32_t first, std::optional<Windowing> windows) {
  ColumnSet columns = ColumnSet::Range(first, rows.width() + (windows ? 2 : 0));
  if (first > 0) {
    rows.Shift(first);
    if (windows) Shift(*windows, first, rows.builder());
  }
  return {.rows = std::move(rows), .columns = std::move(columns), .windows = std::move(windows)};
}

Side::Role Side::role() const {
  const std::span<const Branch> branches = rows.branches();
  if (!rows.changes() && ReadsStream(branches)) return Role::kStream;
  if (IsPending()) return Role::kOther;
  if (IsInline(branches)) return Role::kInline;
  const StreamDefinition* stream = branches.front().stream;
  return branches.size() == 1 && stream != nullptr && stream->is_table ? Role::kTable
                                                                       : Role::kOther;
}

void Side::Filter(const ExprPtr& condition, const std::optional<Now>& clock) {
  if (!clock && (!windows || windows->Commutes(*condition))) {
    rows.Filter(condition);
    return;
  }
  if (clock) now = *clock;
  const auto is_now = [&](uint32_t column) { return clock && column == clock->column; };
  ExprList at_once;
  ExprList in_windows;
  for (const ExprPtr& term : TermsOf(condition)) {
    (windows && !windows->Commutes(*term) ? in_windows
     : ReadsColumn(*term, is_now)         ? recent
                                          : at_once)
        .push_back(term);
  }
  rows.Filter(Connect(Expr::Kind::kAnd, std::move(at_once)));
  if (!lateral.empty()) Expire();
  if (in_windows.empty()) return;
  Settle();
  Filter(Connect(Expr::Kind::kAnd, std::move(in_windows)), clock);
}

void Side::Expire() {
  if (recent.empty()) return;
  rows = FilterOnNow(std::move(rows), Connect(Expr::Kind::kAnd, std::exchange(recent, {})), now);
}

void Side::Settle() {
  Expire();
  if (windows) rows = AddWindows(rows, *windows);
  windows.reset();
}

void Side::SettleFor(const ColumnSet& read) {
  if (windows && (!windows->window || read.Has(windows->start) || read.Has(windows->end()))) {
    Settle();
  }
}

absl::InlinedVector<uint32_t, 16> Side::Carried(const ColumnSet& wanted) const {
  ColumnSet needed = wanted;
  needed.AddReadBy(recent);
  if (windows) needed.AddReadBy(*windows->time);
  absl::InlinedVector<uint32_t, 16> carried;
  for (const uint32_t column : needed.List()) {
    if (columns.Has(column) && rows.Has(column)) carried.push_back(column);
  }
  return carried;
}

void Side::Carry(const ColumnSet& wanted, InputColumns& intake, uint32_t offset,
                 std::vector<ExprPtr>& outputs) const {
  const auto pass = [&](const ExprPtr& value) {
    return MakeColumn(offset + intake.Add(value), value->type);
  };
  const std::span<const Branch> branches = rows.branches();
  const std::vector<ExprPtr>& computed = branches.front().outputs;
  for (const uint32_t column : Carried(wanted)) {
    ExprPtr value = rows.Column(column);
    const ExprPtr failure = column < computed.size() && IsDeferred(*computed[column])
                                ? pass(TakeFailure(value))
                                : nullptr;
    SetOutput(outputs, column, failure ? UnlessFailed(failure, pass(value)) : pass(value));
  }
}

bool IsInline(std::span<const Branch> branches) {
  return std::ranges::all_of(branches, [](const Branch& branch) {
    if (!branch.operation) return !branch.has_input();
    return std::holds_alternative<Unnest>(branch.operation->spec) &&
           IsInline(branch.operation->branches);
  });
}

void SetOutput(std::vector<ExprPtr>& outputs, uint32_t column, ExprPtr value) {
  if (column >= outputs.size()) outputs.resize(column + 1);
  outputs[column] = std::move(value);
}

}  // namespace weir
