// Orders the steps of an inner join. What needs no state comes first: lists of rows, unnest and
// lookups of tables. The rest is one InnerJoin, or several if only some inputs are linked in time.
#pragma once

#include <vector>

#include "queries/bind/joins/join_tree.h"

namespace weir {

// Each of the terms reads several sides.
Side JoinAll(std::vector<Side> sides, ConditionTerms terms, const ColumnSet& wanted,
             const JoinContext& context, TokenIndex token);

}  // namespace weir
