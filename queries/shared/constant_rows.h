// The rows of SELECTs with no FROM.
#pragma once

#include <span>

#include "core/arena.h"
#include "queries/plan.h"

namespace weir {

// Of the branches of a port that have no input. Throws if a value cannot be computed.
Batch ConstantRows(std::span<const Branch> branches, Arena& arena, uint32_t port = 0);

}  // namespace weir
