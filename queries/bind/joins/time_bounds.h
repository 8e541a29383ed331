// Works out from a join's condition how far apart in time its rows can be.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <vector>

#include "queries/bind/joins/side.h"

namespace weir {

// Sides whose times are all within a bounded distance of one another.
struct TimeLinks {
  struct Time {
    uint32_t side = 0;
    uint32_t column = 0;  // It has a clock.
  };

  absl::InlinedVector<Time, 2> times;  // In the order of the sides. None, or at least two.
  // One for each two of `times`, whose places are its ports. Its columns are left 0.
  std::vector<TimeBound> bounds;
};

// The most sides that the terms link so. Nothing of the sides may be put off.
TimeLinks LinkInTime(std::span<const Side* const> sides, const ConditionTerms& terms,
                     TokenIndex token);

// Whether the term holds of all rows that are within the bounds.
bool FollowsFrom(const TimeLinks& links, const Expr& term);

}  // namespace weir
