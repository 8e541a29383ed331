// Drops the columns of a join's inputs that neither it nor its readers need.
#pragma once

#include <absl/container/inlined_vector.h>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// `outputs` says which are read. Each marks there those that stay, and leaves dropping the others
// to the caller.
void PruneJoin(InnerJoin& spec, Operation& operation, std::span<bool> outputs, Builder& builder);
void PruneJoin(OuterJoin& spec, Operation& operation, std::span<bool> outputs, Builder& builder);
void PruneJoin(TableLookup& spec, Operation& operation, std::span<bool> outputs, Builder& builder);
void PruneJoin(Unnest& spec, Operation& operation, std::span<bool> outputs, Builder& builder);

}  // namespace weir
