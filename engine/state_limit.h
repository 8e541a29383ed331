// Decides which queries must fail for the state of the others to fit in memory.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/dataflow.h"

namespace weir {

struct StateShare {
  Query* query;
  size_t bytes;  // What it alone holds, and an equal part of what it shares.
};

// Of each query that has any, the largest first. Walks all state, between steps.
std::vector<StateShare> MeasureState(const Dataflow& flow);

// State is held under this much of `budget`. The rest is for tables as they grow, and for results.
constexpr size_t StateLimitOf(size_t budget) { return budget / 4 * 3; }

}  // namespace weir
