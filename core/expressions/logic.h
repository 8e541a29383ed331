// Builds conditions.
#pragma once

#include "core/expressions/expr.h"

namespace weir {

ExprPtr MakeBool(bool value);
// A flat kAnd or kOr of any number of conditions.
ExprPtr Connect(Expr::Kind kind, ExprList conditions);

}  // namespace weir
