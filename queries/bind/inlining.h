// Replaces a call of a SQL function with its body.
#pragma once

#include "queries/bind/builder.h"
#include "queries/sql_function.h"

namespace weir {

// The body with `arguments`, which have the parameters' types, in place of the parameters. It is
// folded and flattened as if it had been written out at `token`.
ExprPtr Inline(const SqlFunction& function, const ExprList& arguments, Builder& builder,
               TokenIndex token);

}  // namespace weir
