// Joins that keep the rows of their inputs.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>

#include "queries/bind/joins/join_tree.h"

namespace weir {

struct JoinedSides {
  Rows rows;
  absl::InlinedVector<Side*, 2> sides;
};

// An InnerJoin of the sides, or of those that `terms` link in time, if any. It takes from `terms`
// those that it answers for, and keeps the columns that the rest read besides the wanted ones.
JoinedSides JoinInner(std::span<Side* const> sides, ConditionTerms& terms, const ColumnSet& wanted,
                      TokenIndex token);

// Each of the functions that join two sides leaves the result in `left`.
void JoinOuter(Side& left, Side right, JoinRequest request);

}  // namespace weir
