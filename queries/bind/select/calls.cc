#include "queries/bind/select/calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/limits.h"
#include "queries/bind/rewriting.h"
#include "queries/parse/nesting.h"

namespace weir {
namespace {

// The result of grouping() is an integer, with a bit for each argument.
constexpr size_t kMaxGroupingArguments = 31;

void RefuseClausesOfAggregate(const syntax::Expr& call) {
  const syntax::CallClauses& clauses = ClausesOf(call);
  const std::string_view clause = clauses.star             ? "*"
                                  : clauses.distinct       ? "DISTINCT"
                                  : clauses.within_group   ? "WITHIN GROUP"
                                  : !clauses.order.empty() ? "ORDER BY"
                                  : clauses.filter         ? "FILTER"
                                                           : "";
  if (clause.empty()) return;
  throw Error(sqlstate::kWrongObjectType,
              fmt::format("{} specified, but {} is not an aggregate function", clause, call.name))
      .Hint("docs/functions.md lists the aggregates");
}

Error NotAllowed(std::string_view code, std::string_view what, const Clause& clause) {
  return Error(code, fmt::format("{} are not allowed in {}", what, clause.name))
      .Hint(clause.name == "WHERE" && code == sqlstate::kGrouping
                ? "test it in HAVING"
                : "compute it in a subquery, and use that column here");
}

template <typename Item>
std::vector<Item> Take(std::vector<Item>& items, bool before_groups) {
  std::vector<Item> taken;
  std::vector<Item> kept;
  for (Item& item : items)
    (item.before_groups == before_groups ? taken : kept).push_back(std::move(item));
  items = std::move(kept);
  return taken;
}

}  // namespace

bool IsCallAcrossRows(std::string_view name) {
  return !AggregateOverloads(name).empty() || IsWindowFunction(name) || name == "now";
}

ExprPtr Calls::Bind(const syntax::Expr& call, ExpressionBinder& binder) {
  const Clause& clause = binder.clause();
  const bool over = ClausesOf(call).over.has_value();
  const bool grouping = call.kind == syntax::Expr::Kind::kGrouping;
  const bool aggregate = !AggregateOverloads(call.name).empty();
  if (!aggregate) RefuseClausesOfAggregate(call);

  if (over) {
    if (!aggregate && !IsWindowFunction(call.name)) {
      throw Error(sqlstate::kWrongObjectType,
                  fmt::format("OVER specified, but {} is not a window function nor an aggregate "
                              "function",
                              call.name))
          .Hint("put OVER right after the call that it belongs to");
    }
    if (!clause.over) throw NotAllowed(sqlstate::kWindowing, "window functions", clause);
    return clause.calls->BindOver(call, binder);
  }
  if (aggregate || grouping) {
    if (!clause.aggregates) throw NotAllowed(sqlstate::kGrouping, "aggregate functions", clause);
    return grouping ? clause.calls->BindGrouping(call, binder)
                    : clause.calls->BindAggregate(call, binder);
  }
  if (IsWindowFunction(call.name)) {
    throw Error(sqlstate::kWrongObjectType,
                fmt::format("window function {} requires an OVER clause", call.name))
        .Hint("add OVER (PARTITION BY ... ORDER BY ...)");
  }
  if (!clause.now || !call.arguments.empty()) throw MisplacedNow();
  std::optional<Now>& now = clause.calls->now_;
  if (!now) now = {clause.calls->NewColumn(), call.token};
  return MakeColumn(now->column, TypeId::kTimestampTz);
}

ExprPtr Calls::BindGrouping(const syntax::Expr& call, ExpressionBinder& binder) {
  if (call.arguments.size() > kMaxGroupingArguments) {
    throw Error(sqlstate::kLimitExceeded,
                fmt::format("GROUPING takes at most {} arguments", kMaxGroupingArguments));
  }
  CheckRoomForCall(groupings_.size(), binder.PlaceOf(call));
  GroupingCall bound{NewColumn(), binder.In({.name = "GROUPING"}).BindAll(call.arguments)};
  return MakeColumn(groupings_.emplace_back(std::move(bound)).column, TypeId::kInt32);
}

ExprPtr Calls::BindSet(const syntax::Expr& call, ExpressionBinder& binder) {
  const Clause& clause = binder.clause();
  if (!clause.sets) {
    throw Error(sqlstate::kNotSupported,
                fmt::format("set-returning functions are not allowed in {}", clause.name))
        .Hint(fmt::format("write FROM ..., {}(...) AS item, and use that column here", call.name));
  }
  const ExprPtr array = BindSetCall(call, binder);
  std::vector<BoundSet>& sets = clause.calls->sets_;
  binder.builder().SpendOnSearch(sets.size(), call.token);
  auto same =
      std::ranges::find_if(sets, [&](const BoundSet& set) { return SameExpr(*set.array, *array); });
  if (same == sets.end()) {
    CheckRoomForCall(sets.size(), binder.PlaceOf(call));
    same = sets.insert(same, {array, clause.calls->NewColumn(), call.token});
  }
  return MakeColumn(same->column, array->type.Element());
}

void Calls::AddJoin(SubqueryJoin join) {
  if (joins_.size() == kMaxJoinInputs) throw TooManyJoinInputs();
  joins_.push_back(std::move(join));
}

bool Calls::MoveBeforeGroups(const Expr& key) {
  return !ReadsColumn(key, [&](uint32_t column) {
    if (column < source_columns_) return false;
    if (const auto set = std::ranges::find(sets_, column, &BoundSet::column); set != sets_.end()) {
      return !std::exchange(set->before_groups, true) && !MoveBeforeGroups(*set->array);
    }
    bool movable = false;
    for (SubqueryJoin& join : joins_) {
      if (!join.side.columns.Has(column) && (join.kind != JoinKind::kMark || join.mark != column))
        continue;
      movable = true;
      if (std::exchange(join.before_groups, true)) continue;
      join.ForEachExpr([&](const ExprPtr& expr) { movable &= MoveBeforeGroups(*expr); });
      if (!movable) break;
    }
    return !movable;
  });
}

std::vector<SubqueryJoin> Calls::TakeJoins(bool before_groups) {
  return Take(joins_, before_groups);
}
std::vector<BoundSet> Calls::TakeSets(bool before_groups) { return Take(sets_, before_groups); }

void Calls::ForEachExpr(absl::FunctionRef<void(ExprPtr&, TokenIndex)> visit) {
  for (BoundOver& over : overs_) over.ForEachExpr([&](ExprPtr& expr) { visit(expr, over.token); });
  for (SubqueryJoin& join : joins_)
    join.ForEachExpr([&](ExprPtr& expr) { visit(expr, join.token); });
  for (BoundSet& set : sets_) visit(set.array, set.token);
}

ColumnSet Calls::ColumnsRead() {
  ColumnSet read;
  ForEachExpr([&](const ExprPtr& expr, TokenIndex /*token*/) { read.AddReadBy(*expr); });
  for (const BoundAggregate& aggregate : aggregates_) {
    read.AddReadBy(aggregate.arguments);
    if (aggregate.filter) read.AddReadBy(*aggregate.filter);
    for (const Ordering& key : aggregate.order) read.AddReadBy(*key.value);
  }
  return read;
}

bool Calls::ReadsGroups() const {
  return !overs_.empty() || !sets_.empty() ||
         !std::ranges::all_of(joins_, &SubqueryJoin::before_groups);
}

std::optional<TokenIndex> Calls::TokenOf(const Expr& column) const {
  // An earlier column may have been freed, and left its address to this one.
  for (size_t i = written_.size(); i-- > 0;) {
    if (written_[i].first == &column) return written_[i].second;
  }
  return std::nullopt;
}

const syntax::CallClauses& ClausesOf(const syntax::Expr& call) {
  static const syntax::CallClauses kNone;
  return call.clauses ? *call.clauses : kNone;
}

Orderings BindOrder(std::span<const syntax::SortItem> items, ExpressionBinder& binder) {
  Orderings order;
  for (const auto& [value, descending, nulls_first] : items) {
    order.push_back({binder.builder().Settle(binder.Bind(value)), descending, nulls_first});
  }
  return order;
}

void CheckRoomForCall(size_t calls, Place place) {
  if (calls < kMaxColumns) return;
  throw Error(sqlstate::kLimitExceeded,
              fmt::format("more than {} aggregates or window functions in one SELECT", kMaxColumns))
      .At(place);
}

}  // namespace weir
