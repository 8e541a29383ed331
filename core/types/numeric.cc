#include "core/types/numeric.h"

#include <optional>

#include "core/types/number.h"
#include "core/types/wide_numeric.h"

namespace weir {
namespace {

constexpr bool Fits(__int128 digits) {
  return digits < kPowersOfTen.back() && digits > -kPowersOfTen.back();
}

// The value's digits at a scale no less than its own, if they fit.
std::optional<__int128> DigitsAt(Numeric value, int64_t scale) {
  const int64_t shift = scale - value.scale;
  if (shift == 0 || value.digits() == 0) return value.digits();
  if (shift >= kNumericDigits || Magnitude(value) >= kPowersOfTen[kNumericDigits - shift]) {
    return std::nullopt;
  }
  return value.digits() * kPowersOfTen[shift];
}

__int128 DivideRounding(__int128 dividend, __int128 divisor, Rounding rounding) {
  const __int128 quotient = dividend / divisor;
  const __int128 rest = dividend - (quotient * divisor);
  if (rest == 0) return quotient;
  const int sign = (dividend < 0) == (divisor < 0) ? 1 : -1;
  switch (rounding) {
    case Rounding::kHalfAwayFromZero:
      return quotient + (std::abs(rest) >= std::abs(divisor) - std::abs(rest) ? sign : 0);
    case Rounding::kFloor:
      return quotient + std::min(sign, 0);
    case Rounding::kCeiling:
      return quotient + std::max(sign, 0);
    case Rounding::kTowardZero:
      break;
  }
  return quotient;
}

// An infinity of that sign, or NaN for 0.
Numeric InfinityTimes(int sign) {
  if (sign == 0) return kNumericNan;
  return sign > 0 ? kNumericInfinity : kNumericMinusInfinity;
}

RowResult<Numeric> Quotient(Numeric a, Numeric b, int scale, Rounding rounding) {
  if (IsNan(a) || IsNan(b)) return kNumericNan;
  if (Signum(b) == 0) return RowState::kDivisionByZero;
  if (!IsFinite(b)) return IsFinite(a) ? Numeric{} : kNumericNan;
  if (!IsFinite(a)) return InfinityTimes(Signum(a) * Signum(b));

  const int common = std::max(a.scale, b.scale + scale);
  const std::optional<__int128> dividend = DigitsAt(a, common);
  const std::optional<__int128> divisor = DigitsAt(b, common - scale);
  if (!dividend || !divisor) return wide::Divide(a, b, scale, rounding);
  return Numeric::Of(DivideRounding(*dividend, *divisor, rounding), scale);
}

}  // namespace

LeadingGroup LeadingGroupOf(Numeric value) {
  if (value.digits() == 0) return {};
  const int weight = (Precision(value) - value.scale - 1) >> 2;  // Rounds down, even below zero.
  const int below = value.scale + (4 * weight);
  const __int128 group =
      below >= 0 ? Magnitude(value) / kPowersOfTen[below] : Magnitude(value) * kPowersOfTen[-below];
  return {weight, static_cast<int>(group)};
}

RowResult<Numeric> ApplyModifier(Numeric value, Type type) {
  if (type.modifier == Type::kNoModifier || IsNan(value)) return value;
  if (!IsFinite(value)) return RowState::kOverflow;
  const RowResult<Numeric> rounded = value.scale == type.scale ? value : Rescale(value, type.scale);
  if (!rounded) return rounded;
  const int allowed = std::clamp(type.modifier - type.scale + rounded->scale, 0, kNumericDigits);
  if (Magnitude(*rounded) >= kPowersOfTen[allowed]) return RowState::kOverflow;
  return rounded;
}

int Compare(Numeric a, Numeric b) {
  if (!IsFinite(a) || !IsFinite(b)) {
    return Compare(static_cast<int32_t>(a.kind), static_cast<int32_t>(b.kind));
  }
  const int scale = std::max(a.scale, b.scale);
  const std::optional<__int128> left = DigitsAt(a, scale);
  const std::optional<__int128> right = DigitsAt(b, scale);
  // The one that does not fit is the farther from zero.
  if (!left) return Signum(a);
  if (!right) return -Signum(b);
  return Compare(*left, *right);
}

Numeric Negate(Numeric value) {
  if (IsFinite(value)) return Numeric::Of(-value.digits(), value.scale);
  return IsNan(value) ? value : InfinityTimes(-Signum(value));
}

RowResult<Numeric> Add(Numeric a, Numeric b) {
  if (!IsFinite(a)) return IsFinite(b) || a.kind == b.kind ? a : kNumericNan;
  if (!IsFinite(b)) return b;
  const int scale = std::max(a.scale, b.scale);
  const std::optional<__int128> left = DigitsAt(a, scale);
  const std::optional<__int128> right = DigitsAt(b, scale);
  __int128 sum = 0;
  if (!left || !right || __builtin_add_overflow(*left, *right, &sum) || !Fits(sum)) {
    return wide::Add(a, b);
  }
  return Numeric::Of(sum, scale);
}

RowResult<Numeric> Subtract(Numeric a, Numeric b) { return Add(a, Negate(b)); }

RowResult<Numeric> Multiply(Numeric a, Numeric b) {
  if (IsNan(a) || IsNan(b)) return kNumericNan;
  if (!IsFinite(a) || !IsFinite(b)) return InfinityTimes(Signum(a) * Signum(b));
  __int128 product = 0;
  if (__builtin_mul_overflow(a.digits(), b.digits(), &product) || !Fits(product) ||
      a.scale + b.scale > kMaxNumericScale) {
    return wide::Multiply(a, b);
  }
  return Numeric::Of(product, a.scale + b.scale);
}

int QuotientScale(Numeric a, Numeric b) {
  const LeadingGroup left = LeadingGroupOf(a);
  const LeadingGroup right = LeadingGroupOf(b);
  const int weight = left.weight - right.weight - (left.value <= right.value ? 1 : 0);
  return InexactScale(4 * weight, std::max(a.scale, b.scale));
}

RowResult<Numeric> Divide(Numeric a, Numeric b) {
  return Quotient(a, b, QuotientScale(a, b), Rounding::kHalfAwayFromZero);
}

RowResult<Numeric> DivideWhole(Numeric a, Numeric b) {
  return Quotient(a, b, 0, Rounding::kTowardZero);
}

RowResult<Numeric> Remainder(Numeric a, Numeric b) {
  if (IsNan(a) || IsNan(b)) return kNumericNan;
  if (Signum(b) == 0) return RowState::kDivisionByZero;
  if (!IsFinite(a)) return kNumericNan;
  if (!IsFinite(b)) return a;
  const int scale = std::max(a.scale, b.scale);
  const std::optional<__int128> dividend = DigitsAt(a, scale);
  const std::optional<__int128> divisor = DigitsAt(b, scale);
  if (!dividend || !divisor) return wide::Remainder(a, b);
  return Numeric::Of(*dividend % *divisor, scale);
}

RowResult<Numeric> Rescale(Numeric value, int32_t scale, Rounding rounding) {
  if (!IsFinite(value)) return value;
  scale = std::clamp(scale, -kMaxNumericScale, kMaxNumericScale);
  if (scale >= value.scale) {
    if (const auto digits = DigitsAt(value, scale)) return Numeric::Of(*digits, scale);
    const int widest = value.scale + kNumericDigits - Precision(value);
    return Numeric::Of(value.digits() * kPowersOfTen[widest - value.scale], widest);
  }
  // A value whose every digit is dropped rounds as any other below a tenth of the unit does.
  const int dropped = value.scale - scale;
  const __int128 units = dropped > kNumericDigits
                             ? DivideRounding(Signum(value), 10, rounding)
                             : DivideRounding(value.digits(), kPowersOfTen[dropped], rounding);
  if (scale >= 0) return Numeric::Of(units, scale);
  if (const auto digits = DigitsAt(Numeric::Of(units), -scale)) return Numeric::Of(*digits);
  return RowState::kOverflow;
}

Numeric TrimScale(Numeric value) {
  while (value.scale > 0 && value.digits() % 10 == 0) {
    value = Numeric::Of(value.digits() / 10, value.scale - 1);
  }
  return value;
}

}  // namespace weir
