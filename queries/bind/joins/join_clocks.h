// The clocks of a join that has time bounds.
#pragma once

#include "queries/plan.h"

namespace weir {

// Sets what the operation waits for, and the clocks of its output, which must be there already.
void SetClocksOfJoin(const InnerJoin& spec, Operation& operation);
void SetClocksOfJoin(const OuterJoin& spec, Operation& operation);

}  // namespace weir
