// Binds calls of aggregates.
#include <fmt/core.h>

#include <algorithm>

#include "queries/bind/rewriting.h"
#include "queries/bind/select/calls.h"

namespace weir {
namespace {

constexpr size_t kUsualAggregates = 4;

const AggregateFunction& AsAggregate(const Function* function) {
  return *static_cast<const AggregateFunction*>(function);
}

// Whether the call is written as the aggregates of its name are.
void CheckForm(const syntax::Expr& call) {
  const syntax::CallClauses& clauses = ClausesOf(call);
  const auto refuse = [&](std::string_view problem, std::string_view arguments) {
    return Error(sqlstate::kWrongObjectType, fmt::format("{} {}", call.name, problem))
        .Hint(fmt::format("write {}{}", call.name, arguments));
  };
  const bool ordered_set = AsAggregate(AggregateOverloads(call.name).front()).ordered_set;
  if (ordered_set && (!clauses.within_group || clauses.order.size() != 1)) {
    throw refuse("needs WITHIN GROUP, with one sort key", "(...) WITHIN GROUP (ORDER BY value)");
  }
  if (!ordered_set && clauses.within_group) {
    throw refuse("is not an ordered-set aggregate, so it cannot have WITHIN GROUP",
                 "(... ORDER BY key)");
  }
  if (call.name == "count" && call.arguments.empty() && !clauses.star) {
    throw refuse("needs an argument", "(*)");
  }
}

void BindArguments(const Operands& operands, const syntax::Expr& call, Builder& builder,
                   BoundAggregate& bound) {
  TypeList types;
  for (const Operand& operand : operands) types.push_back(operand.type);
  const Signature signature = builder.Resolve(call.name, types, call.token);
  bound.call.function = &AsAggregate(signature.function);
  bound.call.type = signature.result;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (i + bound.call.function->constant_parameters < operands.size()) {
      bound.arguments.push_back(builder.Cast(operands[i], signature.parameters[i]));
    } else {
      bound.call.constants.push_back(builder.Constant(
          operands[i], signature.parameters[i], fmt::format("this argument of {}", call.name)));
    }
  }
}

void BindOrderOfCall(const syntax::Expr& call, const Operands& operands, ExpressionBinder& binder,
                     BoundAggregate& bound) {
  const syntax::CallClauses& clauses = ClausesOf(call);
  if (clauses.within_group) {
    const syntax::SortItem& item = clauses.order.front();
    bound.order = {{bound.arguments.front(), item.descending, item.nulls_first}};
    return;
  }
  bound.order = BindOrder(clauses.order, binder);
  for (size_t i = 0; clauses.distinct && i < bound.order.size(); ++i) {
    const size_t argument =
        std::ranges::find_if(operands,
                             [&](const Operand& operand) {
                               return operand.expr &&
                                      SameExpr(*operand.expr, *bound.order[i].value);
                             }) -
        operands.begin();
    if (argument >= bound.arguments.size()) {
      throw Error(
          sqlstate::kInvalidColumnReference,
          "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
          .At(binder.PlaceOf(clauses.order[i].value))
          .Hint("sort by the argument itself");
    }
    bound.order[i].value = bound.arguments[argument];
  }
  if (!bound.call.function->order_matters) bound.order.clear();
}

// count(1) is count(*).
bool CountsRows(const syntax::Expr& call, const Operands& operands) {
  return operands.size() == 1 && !operands[0].expr && call.name == "count" &&
         !ClausesOf(call).distinct;
}

}  // namespace

BoundAggregate BindAggregateCall(const syntax::Expr& call, ExpressionBinder& binder) {
  CheckForm(call);
  const syntax::CallClauses& clauses = ClausesOf(call);
  Operands operands = binder.BindAll(call.arguments);
  if (clauses.within_group) operands.insert(operands.begin(), binder.Bind(clauses.order[0].value));
  if (CountsRows(call, operands)) operands.clear();

  BoundAggregate bound{.call = {.distinct = clauses.distinct}};
  BindArguments(operands, call, binder.builder(), bound);
  BindOrderOfCall(call, operands, binder, bound);
  if (clauses.filter) {
    bound.filter = binder.builder().Condition(binder.Bind(*clauses.filter), "FILTER");
  }
  if (bound.call.function->check != nullptr) bound.call.function->check(bound.call);
  return bound;
}

ExprPtr Calls::BindAggregate(const syntax::Expr& call, ExpressionBinder& binder) {
  ExpressionBinder within = binder.In({.name = "the call of an aggregate", .calls = this});
  BoundAggregate bound = BindAggregateCall(call, within);
  binder.builder().SpendOnSearch(aggregates_.size(), call.token);
  auto same = std::ranges::find_if(
      aggregates_, [&](const BoundAggregate& other) { return SameCall(bound, other); });
  if (same == aggregates_.end()) {
    CheckRoomForCall(aggregates_.size(), binder.PlaceOf(call));
    bound.column = NewColumn();
    if (aggregates_.empty()) aggregates_.reserve(kUsualAggregates);
    same = aggregates_.insert(aggregates_.end(), std::move(bound));
  }
  return MakeColumn(same->column, same->call.type);
}

std::vector<BoundAggregate> Calls::TakeAggregates(const Orderings& order) {
  for (BoundAggregate& aggregate : aggregates_) {
    if (aggregate.call.function->order_matters && aggregate.order.empty() &&
        !aggregate.call.distinct) {
      aggregate.order = order;
    }
  }
  return std::move(aggregates_);
}

}  // namespace weir
