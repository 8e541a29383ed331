// Binds the clauses of one SELECT, and applies them in SQL's order.
#pragma once

#include "queries/bind/select/relation.h"
#include "queries/bind/select/source.h"

namespace weir {

// Uses up `source`, which is what its FROM names.
Relation BindSimpleSelect(const syntax::SimpleSelect& select, FromItem& source,
                          SelectBinder& selects, const Scope* outer);

}  // namespace weir
