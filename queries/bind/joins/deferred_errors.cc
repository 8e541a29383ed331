#include "queries/bind/joins/deferred_errors.h"

#include <algorithm>
#include <utility>

#include "core/functions/adapter.h"
#include "queries/bind/builder.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/type_rules.h"

namespace weir {
namespace {

void ReadFailures(std::span<const Vector> arguments, Vector& result, Arena& /*arena*/) {
  for (uint32_t row = 0; row < result.size(); ++row) {
    const RowState state = arguments.front().state(row);
    result.Set<int16_t>(row, static_cast<int16_t>(state));
    if (!IsError(state)) result.SetState(row, RowState::kNull);
  }
}

RowResult<Element> RaiseOrPass(Nullable<int16_t> failure, ElementOrNull value) {
  if (failure) return static_cast<RowState>(*failure);
  if (value.is_null()) return std::nullopt;
  return Element{value};
}

}  // namespace

bool MayFail(const Expr& value) {
  if (value.arguments.empty()) return false;
  const bool is_safe = value.IsCallOf("is null") || value.kind == Expr::Kind::kCoalesce ||
                       (value.IsCallOf("::") && IsInteger(value.arguments.front()->type) &&
                        value.type.modifier == Type::kNoModifier &&
                        CastsImplicitly(value.arguments.front()->type, value.type));
  return !is_safe ||
         std::ranges::any_of(value.arguments, [](const ExprPtr& part) { return MayFail(*part); });
}

ExprPtr DeferErrors(std::span<ExprPtr> values) {
  static const Function kFunction{.doc = {.name = "failure_of"}, .kernel = ReadFailures};
  ExprList failures;
  for (ExprPtr& value : values) {
    if (!MayFail(*value)) continue;
    failures.push_back(MakeCall(kFunction, TypeId::kInt16, {value}));
    value = OnlyIf(MakeIsNull(failures.back()), value);
  }
  if (failures.empty()) return nullptr;
  return MakeNode(Expr::Kind::kCoalesce, TypeId::kInt16, std::move(failures));
}

ExprPtr UnlessFailed(const ExprPtr& failure, const ExprPtr& value) {
  static const Function kFunction{.doc = {.name = "unless_failed"},
                                  .kernel = Adapt<RaiseOrPass>().kernel};
  return MakeCall(kFunction, value->type, {failure, value});
}

}  // namespace weir
