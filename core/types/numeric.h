// Exact decimal numbers.
//
// A result has the scale that PostgreSQL gives it. Where that takes more than 38 digits, the last
// digits of the fraction are rounded away; if the integer part alone does, the result is kOverflow.
#pragma once

#include <algorithm>
#include <array>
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

inline constexpr auto kPowersOfTen = [] {
  std::array<__int128, kNumericDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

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

constexpr __int128 Magnitude(Numeric value) { return std::max(value.digits(), -value.digits()); }
// The number of digits from the first that is not zero.
constexpr int Precision(Numeric value) {
  return static_cast<int>(std::ranges::upper_bound(kPowersOfTen, Magnitude(value)) -
                          kPowersOfTen.begin());
}

// PostgreSQL holds a numeric in groups of four digits, and chooses scales by the first such group:
// the number is about value * 10000^weight. Both are 0 for zero.
struct LeadingGroup {
  int weight = 0;
  int value = 0;
};
LeadingGroup LeadingGroupOf(Numeric value);
// The scale for an inexact result of about 10^exponent: enough for 16 digits, and at least `least`.
constexpr int InexactScale(int exponent, int least) {
  return std::min(std::max({16 - exponent, least, 0}), kMaxNumericScale);
}

RowResult<Numeric> ParseNumeric(Text text);
// Also applies the modifier of `type`, rounding only once however long the text is.
RowResult<Numeric> ParseNumericAs(Text text, Type type);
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
