// UNION, INTERSECT and EXCEPT.
#pragma once

#include <vector>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// For an INTERSECT or an EXCEPT, whose operands agree in their types.
std::vector<Branch> CompareSets(const syntax::SetOperator& op, std::vector<Branch> left,
                                std::vector<Branch> right, Builder& builder);

}  // namespace weir
