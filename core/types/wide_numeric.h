// Arithmetic on finite numerics whose working does not fit in 128 bits. Results are narrowed to 38
// digits as numeric.h says. Callers have checked that the arguments are in the function's domain.
#pragma once

#include "core/types/numeric.h"

namespace weir {

// The scale that PostgreSQL gives to a / b.
int QuotientScale(Numeric a, Numeric b);

}  // namespace weir

namespace weir::wide {

RowResult<Numeric> Add(Numeric a, Numeric b);
RowResult<Numeric> Multiply(Numeric a, Numeric b);
// Rounds half away from zero, or toward zero.
RowResult<Numeric> Divide(Numeric a, Numeric b, int scale, Rounding rounding);
RowResult<Numeric> Remainder(Numeric a, Numeric b);

// These round to `scale`. The result must be within some thousands of powers of ten of 1.
RowResult<Numeric> Sqrt(Numeric value, int scale);
RowResult<Numeric> Exp(Numeric value, int scale);
RowResult<Numeric> Ln(Numeric value, int scale);
RowResult<Numeric> Log(Numeric base, Numeric value, int scale);
// `base` is positive.
RowResult<Numeric> Power(Numeric base, Numeric exponent, int scale);

}  // namespace weir::wide
