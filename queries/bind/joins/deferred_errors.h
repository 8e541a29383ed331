// An operator takes no value that is an error, but a subquery under OR or CASE may fail only for
// the rows that need its answer. So the failure crosses the join as a number, and is raised after
// it.
#pragma once

#include <span>

#include "core/expressions/expr.h"

namespace weir {

// Makes `value` NULL where it fails. Returns the failure, which is NULL for a row with none.
ExprPtr TakeFailure(ExprPtr& value);
// The same for those of the values that may fail. Returns null if none may.
ExprPtr DeferErrors(std::span<ExprPtr> values);
// `value` where `failure` is NULL, and elsewhere that error.
ExprPtr UnlessFailed(const ExprPtr& failure, const ExprPtr& value);
// Whether UnlessFailed made it.
bool IsDeferred(const Expr& value);

}  // namespace weir
