// What the indexes answer: for each row, the queries that it might satisfy.
#pragma once

#include <cstdint>
#include <vector>

#include "eddy/lineage.h"

namespace weir {

// In no order, and perhaps with repeats and with queries that have been dropped.
struct Candidates {
  // A list of slots in an index, left where it is.
  struct Run {
    uint32_t row = 0;
    uint32_t count = 0;
    const QuerySlot* slots = nullptr;
  };

  std::vector<Run> runs;
  std::vector<LineageWord> words;
};

}  // namespace weir
