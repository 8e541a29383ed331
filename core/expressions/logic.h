// Builds conditions.
#pragma once

#include "core/expressions/expr.h"

namespace weir {

ExprPtr MakeBool(bool value);
// `name` is an operator such as "<=", and both sides have the same type, which has an order.
ExprPtr MakeComparison(std::string_view name, ExprPtr left, ExprPtr right);
// A flat kAnd or kOr of any number of conditions.
ExprPtr Connect(Expr::Kind kind, ExprList conditions);

}  // namespace weir
