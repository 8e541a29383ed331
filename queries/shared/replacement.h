// The rules for giving a query that exists a new plan.
#pragma once

#include <span>
#include <vector>

#include "queries/shared/node.h"

namespace weir {

// A changing result goes on from its original start, so its new plan may take over the state of
// the old one. These are the epochs before `now` at which that state started.
std::vector<Epoch> StartsToKeep(const Query& query, const SelectPlan& select, Epoch now);

// Throws unless `parts` can take the place of the query's own.
void CheckReplacement(const Query& query, std::span<const Part> parts, bool lacks_earlier_rows);

}  // namespace weir
