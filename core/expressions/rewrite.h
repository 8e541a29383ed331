// Moves expressions onto other rows.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "core/expressions/expr.h"

namespace weir {

// Puts what `replace` gives in place of each column. Throws as MakeNode does.
ExprPtr ReplaceColumns(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace);

// In order, each once.
std::vector<uint32_t> ColumnsReadBy(std::span<const ExprPtr> exprs);

// Whether it is known to give no error on any row that holds none, short of a value past
// kMaxValueBytes. It can then be computed for more
// rows than asked for, or later, and nobody can tell.
bool CannotFail(const Expr& expr);
// The same, if its arguments cannot.
bool CannotFailItself(const Expr& expr);

}  // namespace weir
