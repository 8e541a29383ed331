// The rows of SELECTs with no FROM.
#pragma once

#include <span>

#include "core/arena.h"
#include "queries/plan.h"

namespace weir {

// Of the branches that have no input. Throws if a value cannot be computed.
Batch ConstantRows(std::span<const Branch> branches, Arena& arena);

}  // namespace weir
