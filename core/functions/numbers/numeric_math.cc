// The functions of float_math.cc on numerics. Each estimates the size of its result as PostgreSQL
// does, since that decides the result's scale.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

#include "core/functions/families.h"
#include "core/types/numeric.h"
#include "core/types/wide_numeric.h"

namespace weir {
namespace {

constexpr Numeric kOne = Numeric::Of(1);
// A result whose natural logarithm is below this is zero at any scale.
constexpr double kVanishingLog = -3.0 * kMaxNumericScale;
constexpr double kOverflowingLog = 3.0 * kNumericDigits;

Numeric Sign(Numeric value) { return IsNan(value) ? value : Numeric::Of(Signum(value)); }

template <Rounding kRounding>
RowResult<Numeric> ToPlaces(Numeric value, int32_t places) {
  return Rescale(value, places, kRounding);
}

template <Rounding kRounding>
RowResult<Numeric> ToInteger(Numeric value) {
  return Rescale(value, 0, kRounding);
}

RowResult<int32_t> Scale(Numeric value) {
  if (!IsFinite(value)) return std::nullopt;
  return value.scale;
}

RowResult<int32_t> MinScale(Numeric value) { return Scale(TrimScale(value)); }

RowResult<Numeric> Sqrt(Numeric value) {
  if (Signum(value) < 0) return RowState::kInvalidPower;
  if (!IsFinite(value)) return value;
  return wide::Sqrt(value, InexactScale((2 * LeadingGroupOf(value).weight) + 1, value.scale));
}

int ScaleFromLog(double log, int least) {
  return InexactScale(static_cast<int>(std::max(log, kVanishingLog) * std::numbers::log10e), least);
}

RowResult<Numeric> Exp(Numeric value) {
  if (!IsFinite(value)) return Signum(value) < 0 ? Numeric{} : value;
  const double log = ToDouble(value);
  if (log > kOverflowingLog) return RowState::kOverflow;
  const int scale = ScaleFromLog(log, value.scale);
  return log < kVanishingLog ? Numeric::Of(0, scale) : wide::Exp(value, scale);
}

bool IsNearOne(Numeric value) {
  return Compare(value, Numeric::Of(9, 1)) >= 0 && Compare(value, Numeric::Of(11, 1)) <= 0;
}

// Of a positive value, which may be too small or too near 1 for a double.
double RoughLn(Numeric value) {
  if (IsNearOne(value)) return std::log1p(ToDouble(*Subtract(value, kOne)));
  return std::log(static_cast<double>(value.digits())) - (value.scale * std::numbers::ln10);
}

// The power of ten of a positive value's natural logarithm.
int LnExponent(Numeric value) {
  if (!IsNearOne(value)) return static_cast<int>(std::log10(std::abs(RoughLn(value))));
  const Numeric excess = *Subtract(value, kOne);
  return Signum(excess) == 0 ? 0 : Precision(excess) - excess.scale - 1;
}

RowResult<Numeric> Ln(Numeric value) {
  if (Signum(value) <= 0) return RowState::kInvalidLogarithm;
  if (!IsFinite(value)) return value;
  return wide::Ln(value, InexactScale(LnExponent(value), value.scale));
}

RowResult<Numeric> Log(Numeric base, Numeric value) {
  if (IsNan(base) || IsNan(value)) return kNumericNan;
  if (Signum(base) <= 0 || Signum(value) <= 0) return RowState::kInvalidLogarithm;
  if (!IsFinite(base)) return IsFinite(value) ? Numeric{} : kNumericNan;
  if (!IsFinite(value)) return value;
  if (Compare(base, kOne) == 0) return RowState::kDivisionByZero;
  const int exponent = LnExponent(value) - LnExponent(base);
  return wide::Log(base, value, InexactScale(exponent, std::max(base.scale, value.scale)));
}

RowResult<Numeric> Log10(Numeric value) { return Log(Numeric::Of(10), value); }

// Where an argument is NaN or infinite, only signs, parity and which side of 1 matter, so the C
// library can answer for small numbers of the same kinds.
Numeric NonFinitePower(Numeric base, Numeric exponent, bool odd) {
  const Numeric size = Signum(base) < 0 ? Negate(base) : base;
  const double x = IsFinite(base) ? std::ldexp(Signum(base), Compare(size, kOne)) : ToDouble(base);
  const double y = IsFinite(exponent) ? Signum(exponent) * (odd ? 1 : 2) : ToDouble(exponent);
  const double result = std::pow(x, y);
  if (std::isnan(result)) return kNumericNan;
  if (std::isinf(result)) return result > 0 ? kNumericInfinity : kNumericMinusInfinity;
  return Numeric::Of(static_cast<int>(result));
}

std::optional<int32_t> AsInteger(Numeric value) {
  value = TrimScale(value);
  if (value.scale > 0 || !std::in_range<int32_t>(value.digits())) return std::nullopt;
  return static_cast<int32_t>(value.digits());
}

RowResult<Numeric> PositivePower(Numeric base, Numeric exponent) {
  // PostgreSQL estimates to eight digits, which shows when the result is near a power of ten.
  const double unit = std::pow(10.0, LnExponent(base) - 8);
  const double log = std::round(ToDouble(exponent) * std::round(RoughLn(base) / unit)) * unit;
  if (log > kOverflowingLog) return RowState::kOverflow;
  const std::optional<int64_t> times = AsInteger(exponent);
  const int scale =
      times ? InexactScale(0, base.scale) : ScaleFromLog(log, std::max(base.scale, exponent.scale));
  if (log < kVanishingLog) return Numeric::Of(0, scale);
  if (!times || *times < 0 || *times * std::max(Precision(base), base.scale) > kNumericDigits) {
    return wide::Power(base, exponent, scale);
  }
  Numeric product = kOne;
  for (int i = 0; i < *times; ++i) product = *Multiply(product, base);
  return Rescale(product, scale);
}

RowResult<Numeric> Power(Numeric base, Numeric exponent) {
  const Numeric whole = TrimScale(exponent);
  if (Signum(base) == 0 && Signum(exponent) < 0) return RowState::kInvalidPower;
  if (Signum(base) < 0 && whole.scale > 0) return RowState::kInvalidPower;
  const bool odd = whole.scale == 0 && whole.digits() % 2 != 0;
  if (!IsFinite(base) || !IsFinite(exponent)) return NonFinitePower(base, exponent, odd);
  if (Signum(base) == 0) {
    return Rescale(Numeric::Of(Signum(exponent) == 0 ? 1 : 0),
                   InexactScale(0, AsInteger(exponent) ? base.scale : 0));
  }
  if (Signum(base) > 0) return PositivePower(base, exponent);
  const RowResult<Numeric> size = PositivePower(Negate(base), exponent);
  return size && odd ? Negate(*size) : size;
}

RowResult<int32_t> WidthBucket(Numeric value, Numeric from, Numeric to, int32_t count) {
  if (count <= 0 || IsNan(value) || !IsFinite(from) || !IsFinite(to) || Compare(from, to) == 0) {
    return RowState::kInvalidArgument;
  }
  if (Compare(from, to) > 0) return WidthBucket(Negate(value), Negate(from), Negate(to), count);
  if (Compare(value, from) < 0) return 0;
  RowResult<Numeric> before = Numeric::Of(count);
  if (Compare(value, to) < 0) {
    const RowResult<Numeric> width = Subtract(to, from);
    if (!width) return width.state();
    before = Multiply(*Subtract(value, from), *before);
    if (!before) return before.state();
    before = Rescale(*Divide(*before, *width), 0, Rounding::kFloor);
  }
  if (!std::in_range<int32_t>(before->digits() + 1)) return RowState::kOverflow;
  return static_cast<int32_t>(before->digits() + 1);
}

}  // namespace

void AddNumericMathFunctions(Registry& registry) {
  using enum Rounding;
  registry.BeginSection("Mathematics");
  registry.Add<Sign>({"sign"});
  registry.Add<ToInteger<kCeiling>>({"ceil"});
  registry.Add<ToInteger<kCeiling>>({"ceiling"});
  registry.Add<ToInteger<kFloor>>({"floor"});
  registry.Add<ToInteger<kHalfAwayFromZero>>({"round"});
  registry.Add<ToPlaces<kHalfAwayFromZero>>({"round"});
  registry.Add<ToInteger<kTowardZero>>({"trunc"});
  registry.Add<ToPlaces<kTowardZero>>({"trunc"});
  registry.Add<Sqrt>({"sqrt"});
  for (const std::string_view name : {"power", "pow", "^"}) registry.Add<Power>({name});
  registry.Add<Exp>({"exp"});
  registry.Add<Ln>({"ln"});
  registry.Add<Log10>({"log"});
  registry.Add<Log>({"log"});
  registry.Add<Log10>({"log10"});
  registry.Add<WidthBucket>({"width_bucket"});
  registry.Add<Scale>({"scale", "The number of digits after the point.", "scale(8.410)", "3"});
  registry.Add<MinScale>(
      {"min_scale", "The scale without the trailing zeros.", "min_scale(8.410)", "2"});
  registry.Add<TrimScale>({"trim_scale", "Drops trailing zeros.", "trim_scale(8.410)", "8.41"});
}

}  // namespace weir
