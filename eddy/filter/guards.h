// Finds the literals that a value must contain for a predicate to hold of it.
//
// That serves patterns, and also containment in arrays and jsonb, whose elements, keys and strings
// stand in their bytes just as they are.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/expressions/expr.h"

namespace weir {

// A call or quantifier whose first two arguments are an operand and a constant that is not NULL.
struct ConstantCall {
  static std::optional<ConstantCall> Of(const Expr& expr);

  const Expr& expr;
  std::string_view name;
  const ExprPtr& operand;
  Datum constant;
  bool constant_first;
};

struct Guard {
  // As Keying::kContents has them. Empty if nothing can be promised.
  std::vector<std::string> literals;
  // Whether the operand contains all of them, or at least one.
  bool all = true;
};

// For the rows on which the call is true or, if `negated`, false. On other rows than those where
// the operand fails, such a call cannot fail.
Guard GuardOf(const ConstantCall& call, bool negated);

// For the rows in which a search such as strpos finds its constant.
Guard GuardOfSearch(const ConstantCall& search);

}  // namespace weir
