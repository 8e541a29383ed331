// ANY or ALL over a known list of patterns is bound as one test for each, so that each pattern is
// compiled once and can be indexed. These say where that applies.
#pragma once

#include <optional>
#include <string_view>

#include "core/expressions/expr.h"

namespace weir {

// For an operator that matches a pattern, a prefix or a network, the type of what it matches.
std::optional<TypeId> PatternType(std::string_view op);

// The elements of an array, if they are known before any row is.
std::optional<ExprList> ListElements(const Expr& array);

}  // namespace weir
