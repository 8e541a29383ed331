// Binds the clauses of one SELECT, and applies them in SQL's order.
#pragma once

#include "queries/bind/select/correlation.h"
#include "queries/bind/select/relation.h"

namespace weir {

// If it is the whole of a subquery that may be joined, it fills in that one's `correlation`.
Relation BindSimpleSelect(const syntax::SimpleSelect& select, SelectBinder& selects,
                          const Scope* outer, Correlation* correlation);

}  // namespace weir
