// An operator takes no value that is an error, but a subquery under OR or CASE may fail only for
// the rows that need its answer. So the failure crosses the join as a number, and is raised after
// it.
#pragma once

#include <span>

#include "core/expressions/expr.h"

namespace weir {

// Makes each of the values NULL where it fails. Returns the failure, which is NULL for a row with
// none; or null if there can be none.
ExprPtr DeferErrors(std::span<ExprPtr> values);
// `value` where `failure` is NULL, and elsewhere that error.
ExprPtr UnlessFailed(const ExprPtr& failure, const ExprPtr& value);

}  // namespace weir
