// Joins to rows that follow from each row of the other side alone: VALUES, unnest and its kin, and
// LATERAL subqueries of those. They keep no state. `depth` is that of the SELECT.
#pragma once

#include "queries/bind/joins/join_tree.h"

namespace weir {

// Each row of `left` with each of its rows in `right`, which is a kInline.
void CrossInline(Side& left, const Side& right, const ColumnSet& wanted, uint32_t depth,
                 TokenIndex token);

// For a kLeft, kSemi, kAnti or kMark. Returns false, and does nothing, unless `right` is a list of
// rows or a single Unnest.
bool MatchInline(Side& left, const Side& right, const JoinRequest& request, uint32_t depth);

}  // namespace weir
