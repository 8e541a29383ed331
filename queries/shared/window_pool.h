// Rewrites windowed aggregates so that as many queries as possible share cells.
//
// Where the aggregates are light and read bare columns, queries with the same keys are pooled: the
// operator gets every column and aggregate that any of them needs, and one range is taken out of
// each filter, for the operator to answer. Any others share only with queries of the same shape.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>

#include "queries/plan.h"
#include "queries/shared/operator_pool.h"
#include "stems/windows/window_operator.h"

namespace weir {

// Takes an operation whose spec is WindowGroups.
bool CanBePooled(const Operation& operation);

// The filter of an operation that can be pooled, in two parts.
struct LiftedRange {
  static std::optional<LiftedRange> Of(const Operation& operation);

  ExprPtr rest;
  ExprPtr column;
  WindowMember::Range range;  // But for its column.
};

// A bound that every row passing `having` obeys, where aggregates begin at column
// `first_aggregate`.
std::optional<WindowMember::Guard> GuardOf(const Expr& having, uint32_t first_aggregate);

// Whether the call's states are small, and the order in which they are merged does not matter.
bool MergesCheaply(const AggregateCall& call);
// Whether the filter holds for only one value of some column that is `wanted`.
bool FixesColumn(const ExprPtr& filter, absl::FunctionRef<bool(uint32_t)> wanted);

using WindowPool = OperatorPool<WindowOperator>;

}  // namespace weir
