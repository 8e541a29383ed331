// DISTINCT, for any aggregate: it counts each state's arguments, and lets one copy of each through.
#pragma once

#include <memory>
#include <span>

#include "stems/aggregates/accumulators.h"

namespace weir {

std::unique_ptr<Accumulators> MakeDistinct(const AggregateCall& call, std::span<const Type> input,
                                           bool retracts);

}  // namespace weir
