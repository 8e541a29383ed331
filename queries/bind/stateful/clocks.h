// Works out which columns have clocks.
#pragma once

#include <span>
#include <vector>

#include "queries/plan.h"

namespace weir {

// Whether any of the branches may take rows back.
bool Changes(std::span<const Branch> branches);

// What `time` is a cast of, if such casts keep every value.
const Expr& WithoutTimeCasts(const Expr& time);

// Each is null if there is none. The first takes an expression over what the branch reads.
ClockPtr ClockIn(const Branch& branch, const Expr& time);
ClockPtr ClockOfOutput(std::span<const Branch> branches, uint32_t output);
ClockPtr LeastOf(std::span<const ClockPtr> clocks);
// Of all outputs, as Traits has them.
std::vector<ClockPtr> ClocksOf(std::span<const Branch> branches);

// Whether its column is a bound of windows, so that all rows with one value come at about one time.
bool IsOfBound(const ClockPtr& clock);
// Whether two columns with these clocks are bounds of the same windows, and so advance together.
bool AreOfSameWindows(const ClockPtr& a, const ClockPtr& b);

}  // namespace weir
