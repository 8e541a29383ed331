// Exact decimal numbers.
//
// A result has the scale that PostgreSQL gives it. Where that takes more than 38 digits, the last
// digits of the fraction are rounded away; if the integer part alone does, the result is kOverflow.
#pragma once

#include <cstdint>
#include <string>

#include "core/row_result.h"
#include "core/types/scalars.h"
#include "core/types/type.h"

namespace weir {

// Counted from the first digit that is not zero.
inline constexpr int kNumericDigits = 38;
// The scale is never negative, nor over this.
inline constexpr int kMaxNumericScale = 1000;

inline constexpr Numeric kNumericNan{.kind = Numeric::Kind::kNan};
inline constexpr Numeric kNumericInfinity{.kind = Numeric::Kind::kInfinity};
inline constexpr Numeric kNumericMinusInfinity{.kind = Numeric::Kind::kMinusInfinity};

constexpr bool IsFinite(Numeric value) { return value.kind == Numeric::Kind::kFinite; }
constexpr bool IsNan(Numeric value) { return value.kind == Numeric::Kind::kNan; }
// -1, 0 or 1. NaN counts as positive.
constexpr int Signum(Numeric value) {
  if (!IsFinite(value)) return value.kind == Numeric::Kind::kMinusInfinity ? -1 : 1;
  return static_cast<int>(value.digits() > 0) - static_cast<int>(value.digits() < 0);
}

RowResult<Numeric> ParseNumeric(Text text);
// Rounds to the scale of numeric(p, s), and fails with kOverflow past its precision.
RowResult<Numeric> ApplyModifier(Numeric value, Type type);
void AppendText(Numeric value, std::string& out);
// NaN equals itself and follows every other value.
int Compare(Numeric a, Numeric b);

// Correctly rounded, so a <= b implies ToDouble(a) <= ToDouble(b). Never infinite for a finite
// value.
double ToDouble(Numeric value);

Numeric Negate(Numeric value);
RowResult<Numeric> Add(Numeric a, Numeric b);
RowResult<Numeric> Subtract(Numeric a, Numeric b);
RowResult<Numeric> Multiply(Numeric a, Numeric b);
RowResult<Numeric> Divide(Numeric a, Numeric b);
// The quotient's integer part, and what that leaves over.
RowResult<Numeric> DivideWhole(Numeric a, Numeric b);
RowResult<Numeric> Remainder(Numeric a, Numeric b);

enum class Rounding : uint8_t { kHalfAwayFromZero, kTowardZero, kFloor, kCeiling };
// Keeps `scale` digits after the point. A negative scale rounds to tens, hundreds and so on.
RowResult<Numeric> Rescale(Numeric value, int32_t scale,
                           Rounding rounding = Rounding::kHalfAwayFromZero);
// The same number at its least scale, which is the same bytes for all equal values.
Numeric TrimScale(Numeric value);

}  // namespace weir
