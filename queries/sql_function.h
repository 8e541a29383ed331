// A function that CREATE FUNCTION defines. Calls of it are inlined, so no plan refers to it.
#pragma once

#include <absl/container/inlined_vector.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/expressions/expr.h"
#include "core/functions/function.h"

namespace weir {

struct SqlFunction;
using SqlFunctions = absl::InlinedVector<const SqlFunction*, 1>;

struct SqlFunction {
  std::string name;
  Function signature;                        // Only exact slots, without modifiers.
  std::vector<std::string> parameter_names;  // Empty for one that has only a number.
  bool strict = false;
  ExprPtr body;        // Of the result's type, with a kParameter for each use of a parameter.
  SqlFunctions calls;  // Those that were inlined into the body.
};

}  // namespace weir
