#include "queries/bind/select/calls.h"

#include <fmt/core.h>

#include "core/limits.h"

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
