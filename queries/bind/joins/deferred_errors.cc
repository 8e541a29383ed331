#include "queries/bind/joins/deferred_errors.h"

#include <utility>

#include "core/expressions/rewrite.h"
#include "core/functions/adapter.h"
#include "queries/bind/builder.h"
#include "queries/bind/joins/nulls.h"

namespace weir {
namespace {

constexpr std::string_view kUnlessFailed = "unless_failed";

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

ExprPtr TakeFailure(ExprPtr& value) {
  static const Function kFunction{.doc = {.name = "failure_of"}, .kernel = ReadFailures};
  ExprPtr failure = MakeCall(kFunction, TypeId::kInt16, {value});
  value = OnlyIf(MakeIsNull(failure), value);
  return failure;
}

ExprPtr DeferErrors(std::span<ExprPtr> values) {
  ExprList failures;
  for (ExprPtr& value : values) {
    if (!CannotFail(*value)) failures.push_back(TakeFailure(value));
  }
  if (failures.empty()) return nullptr;
  return MakeNode(Expr::Kind::kCoalesce, TypeId::kInt16, std::move(failures));
}

ExprPtr UnlessFailed(const ExprPtr& failure, const ExprPtr& value) {
  static const Function kFunction{.doc = {.name = kUnlessFailed},
                                  .kernel = Adapt<RaiseOrPass>().kernel};
  return MakeCall(kFunction, value->type, {failure, value});
}

bool IsDeferred(const Expr& value) { return value.IsCallOf(kUnlessFailed); }

}  // namespace weir
