// Drops from operations the columns, aggregates and calls that nothing reads, since each of them
// costs state.
#pragma once

#include <span>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// `branches` are those of the whole statement, whose operations the builder has noted.
void Prune(std::span<Branch> branches, Builder& builder, TokenIndex token);

}  // namespace weir
