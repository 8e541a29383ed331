// Divides the keys into cells, so that a key's cell lists every range that holds it and few others.
//
// This is Chazelle's filtering search. A cell is closed before it would list more than twice the
// ranges that hold any one of its keys. The lists then total a few times the number of ranges,
// whether those are narrow, nested or open at one end.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <vector>

#include "eddy/filter/key_ranges.h"

namespace weir {

struct OwnedRange {
  KeyRange range;
  uint32_t owner;
};

// Calls `on_cell` for each cell in ascending order; together they span all keys. A cell may list
// `slack` more ranges than twice the fewest, which makes for fewer cells.
void CutIntoCells(
    std::vector<OwnedRange> ranges, size_t slack,
    absl::FunctionRef<void(KeyRange cell, std::span<const OwnedRange> listed)> on_cell);

}  // namespace weir
