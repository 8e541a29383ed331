#include "core/types/wide_numeric.h"

#include <boost/multiprecision/cpp_dec_float.hpp>
#include <cmath>
#include <string>

#include "core/types/wide_integer.h"

namespace weir::wide {
namespace {

namespace mp = boost::multiprecision;
// A logarithm near 1 loses up to 38 digits to cancellation, and must still have kTrustedDigits.
using Real = mp::number<mp::cpp_dec_float<90>, mp::et_off>;
constexpr int kTrustedDigits = 48;

Integer DigitsAt(Numeric value, int scale) {
  return Integer(value.digits()) * PowerOfTen(scale - value.scale);
}

Real ToReal(Numeric value) {
  std::string text;
  AppendText(value, text);
  return Real(text);
}

// One step of Halley's method triples the hardware's 19 digits, far faster than Boost's series.
Real Logarithm(const Real& x) {
  const Real guess(x < 0.5 ? std::log(x.convert_to<long double>())
                           : std::log1p((x - 1).convert_to<long double>()));
  const Real power = exp(guess);
  return guess + (2 * (x - power) / (x + power));
}

// Drops the untrusted digits first, so that an exact result such as 0.25^0.5 rounds as one.
RowResult<Numeric> FromReal(const Real& value, int scale) {
  Type type = TypeId::kNumeric;
  type.modifier = kNumericDigits + scale;
  type.scale = static_cast<int16_t>(scale);
  return ParseNumericAs(value.str(kTrustedDigits, std::ios_base::scientific), type);
}

}  // namespace

Integer PowerOfTen(int exponent) { return pow(Integer(10), exponent); }

Integer DivideRounding(const Integer& dividend, const Integer& divisor) {
  const Integer size = ((2 * abs(dividend)) + abs(divisor)) / (2 * abs(divisor));
  return dividend.sign() == divisor.sign() ? size : -size;
}

RowResult<Numeric> Narrow(const Integer& digits, int scale) {
  const int length = static_cast<int>(abs(digits).str().size());
  for (int dropped = std::max({length - kNumericDigits, scale - kMaxNumericScale, 0});
       dropped <= scale; ++dropped) {
    const Integer kept = DivideRounding(digits, PowerOfTen(dropped));
    // Rounding up can carry into one more digit.
    if (abs(kept) < kPowersOfTen.back()) {
      return Numeric::Of(kept.convert_to<__int128>(), scale - dropped);
    }
  }
  return RowState::kOverflow;
}

RowResult<Numeric> Add(Numeric a, Numeric b) {
  const int scale = std::max(a.scale, b.scale);
  return Narrow(DigitsAt(a, scale) + DigitsAt(b, scale), scale);
}

RowResult<Numeric> Multiply(Numeric a, Numeric b) {
  return Narrow(Integer(a.digits()) * b.digits(), a.scale + b.scale);
}

RowResult<Numeric> Divide(Numeric a, Numeric b, int scale, Rounding rounding) {
  const int common = std::max(a.scale, b.scale);
  const Integer dividend = DigitsAt(a, common + scale);
  const Integer divisor = DigitsAt(b, common);
  return Narrow(
      rounding == Rounding::kTowardZero ? dividend / divisor : DivideRounding(dividend, divisor),
      scale);
}

RowResult<Numeric> Remainder(Numeric a, Numeric b) {
  const int scale = std::max(a.scale, b.scale);
  return Narrow(DigitsAt(a, scale) % DigitsAt(b, scale), scale);
}

RowResult<Numeric> Sqrt(Numeric value, int scale) { return FromReal(sqrt(ToReal(value)), scale); }
RowResult<Numeric> Exp(Numeric value, int scale) { return FromReal(exp(ToReal(value)), scale); }
RowResult<Numeric> Ln(Numeric value, int scale) {
  return FromReal(Logarithm(ToReal(value)), scale);
}

RowResult<Numeric> Log(Numeric base, Numeric value, int scale) {
  return FromReal(Logarithm(ToReal(value)) / Logarithm(ToReal(base)), scale);
}

RowResult<Numeric> Power(Numeric base, Numeric exponent, int scale) {
  return FromReal(exp(ToReal(exponent) * Logarithm(ToReal(base))), scale);
}

}  // namespace weir::wide
