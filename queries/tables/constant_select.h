// Computes a SELECT that reads nothing and keeps no state: constants, and the functions in FROM
// that make rows of them.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "queries/plan.h"

namespace weir {

bool IsConstantSelect(std::span<const Branch> branches);

// Gives the rows in batches, which are valid during the call. Throws if a value cannot be computed.
void RunConstantSelect(std::span<const Branch> branches,
                       absl::FunctionRef<void(const Batch&)> take);

}  // namespace weir
