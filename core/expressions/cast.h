// Conversions between types, by PostgreSQL's rules: those in the registry, those through text,
// those of arrays element by element, and those that enforce a modifier such as numeric(12,2).
// Each is a call of a function named "::", whose target is the call's type.
#pragma once

#include "core/expressions/expr.h"

namespace weir {

bool CanCast(Type from, Type to, CastContext context);

// `expr` itself if nothing need change. Requires CanCast. A literal of unknown type is read at
// once: if it is invalid, throws an Error that quotes it and names the type.
ExprPtr MakeCast(ExprPtr expr, Type to, CastContext context);

}  // namespace weir
