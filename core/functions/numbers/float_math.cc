#include <cmath>
#include <limits>
#include <numbers>

#include "core/functions/families.h"
#include "core/functions/numbers/float_range.h"

namespace weir {
namespace {

using MathFunction = double (*)(double);

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// The C library answers NaN outside a function's domain.
template <MathFunction kFunction, RowState kError = RowState::kOverflow>
RowResult<double> InDomain(double x) {
  const double result = kFunction(x);
  if (std::isnan(result) && !std::isnan(x)) return kError;
  return result;
}

template <MathFunction kFunction>
RowResult<double> Logarithm(double x) {
  if (x <= 0) return RowState::kInvalidLogarithm;
  return kFunction(x);
}

double Sign(double x) { return static_cast<int>(x > 0) - static_cast<int>(x < 0); }
double Pi() { return std::numbers::pi; }
double Cot(double x) { return 1 / std::tan(x); }
double Atan2(double y, double x) { return std::atan2(y, x); }

RowResult<double> Exp(double x) { return InRange(std::exp(x), std::isinf(x), std::isinf(x)); }
RowResult<double> Degrees(double x) { return InRange(x / kRadiansPerDegree, std::isinf(x)); }
RowResult<double> Radians(double x) { return InRange(x * kRadiansPerDegree, true, x == 0); }

RowResult<double> Power(double base, double exponent) {
  if (base == 0 && exponent < 0) return RowState::kInvalidPower;
  if (base < 0 && std::floor(exponent) < exponent) return RowState::kInvalidPower;
  const bool infinite = std::isinf(base) || std::isinf(exponent);
  return InRange(std::pow(base, exponent), infinite, infinite || base == 0);
}

RowResult<int32_t> WidthBucket(double value, double from, double to, int32_t count) {
  if (count <= 0 || std::isnan(value) || !std::isfinite(from) || !std::isfinite(to) || from == to) {
    return RowState::kInvalidArgument;
  }
  if (from > to) return WidthBucket(-value, -from, -to, count);
  if (value < from) return 0;
  const double bucket = 1 + (value >= to ? count : count * (value - from) / (to - from));
  if (bucket < -double{std::numeric_limits<int32_t>::min()}) return static_cast<int32_t>(bucket);
  return RowState::kOverflow;
}

void AddTrigonometry(Registry& registry) {
  registry.BeginSection("Trigonometry");
  registry.Add<Pi>({"pi", "The number π.", "pi()", "3.141592653589793"});
  registry.Add<Degrees>({"degrees", "Radians to degrees.", "degrees(pi())", "180"});
  registry.Add<Radians>({"radians", "Degrees to radians.", "radians(180)", "3.141592653589793"});
  registry.Add<InDomain<std::sin>>({"sin", "Sine of radians.", "sin(pi() / 2)", "1"});
  registry.Add<InDomain<std::cos>>({"cos", "Cosine of radians.", "cos(pi())", "-1"});
  registry.Add<InDomain<std::tan>>({"tan", "Tangent of radians.", "tan(0)", "0"});
  registry.Add<InDomain<Cot>>({"cot", "Cotangent of radians.", "cot(0)", "Infinity"});
  registry.Add<InDomain<std::asin>>({"asin", "Inverse sine.", "degrees(asin(1))", "90"});
  registry.Add<InDomain<std::acos>>({"acos", "Inverse cosine.", "acos(1)", "0"});
  registry.Add<InDomain<std::atan>>({"atan", "Inverse tangent.", "degrees(atan(1))", "45"});
  registry.Add<Atan2>({"atan2", "The angle of the point (x, y), given y and then x.",
                       "degrees(atan2(1, -1))", "135"});
  registry.Add<InDomain<std::sinh>>({"sinh", "Hyperbolic sine.", "sinh(0)", "0"});
  registry.Add<InDomain<std::cosh>>({"cosh", "Hyperbolic cosine.", "cosh(0)", "1"});
  registry.Add<InDomain<std::tanh>>({"tanh", "Hyperbolic tangent.", "tanh(100)", "1"});
  registry.Add<InDomain<std::asinh>>({"asinh", "Inverse hyperbolic sine.", "asinh(0)", "0"});
  registry.Add<InDomain<std::acosh>>({"acosh", "Inverse hyperbolic cosine.", "acosh(1)", "0"});
  registry.Add<InDomain<std::atanh>>(
      {"atanh", "Inverse hyperbolic tangent.", "atanh(1)", "Infinity"});
}

}  // namespace

void AddFloatMathFunctions(Registry& registry) {
  registry.BeginSection("Mathematics");
  registry.Add<Sign>({"sign", "-1, 0 or 1.", "sign(-8.4)", "-1"});
  registry.Add<InDomain<std::ceil>>({"ceil", "Rounds up to an integer.", "ceil(-2.5)", "-2"});
  registry.Add<InDomain<std::ceil>>({"ceiling", "The same as `ceil`.", "ceiling(2.1)", "3"});
  registry.Add<InDomain<std::floor>>({"floor", "Rounds down to an integer.", "floor(-2.5)", "-3"});
  registry.Add<InDomain<std::rint>>(
      {"round",
       "Rounds to an integer, or to a number of decimal places. Ties go away from zero for a "
       "numeric, and to the even integer for a float.",
       "round(2.345, 2)", "2.35"});
  registry.Add<InDomain<std::trunc>>(
      {"trunc", "Like `round`, but toward zero.", "trunc(-2.789, 1)", "-2.7"});

  constexpr auto kSqrt = InDomain<std::sqrt, RowState::kInvalidPower>;
  registry.Add<kSqrt>({"sqrt", "Square root.", "sqrt(2.0)", "1.414213562373095"});
  registry.Add<kSqrt>({"|/", "The same as `sqrt`.", "|/ 25", "5"});
  registry.Add<InDomain<std::cbrt>>({"cbrt", "Cube root.", "cbrt(64)", "4"});
  registry.Add<InDomain<std::cbrt>>({"||/", "The same as `cbrt`.", "||/ 8", "2"});
  registry.Add<Power>({"power", "The first number raised to the second.", "power(2, 10)", "1024"});
  registry.Add<Power>({"pow", "The same as `power`.", "pow(9, 0.5)", "3.0000000000000000"});
  registry.Add<Power>({"^", "The same as `power`.", "2 ^ 3", "8"});
  registry.Add<Exp>({"exp", "e raised to a number.", "exp(1.0)", "2.7182818284590452"});
  registry.Add<Logarithm<std::log>>({"ln", "Natural logarithm.", "ln(2.0)", "0.6931471805599453"});
  registry.Add<Logarithm<std::log10>>({"log", "Logarithm to base 10, or to the base given first.",
                                       "log(2, 64)", "6.0000000000000000"});
  registry.Add<Logarithm<std::log10>>({"log10", "Logarithm to base 10.", "log10(1000)", "3"});
  registry.Add<WidthBucket>(
      {"width_bucket",
       "Which of `count` equal buckets from `low` to `high` holds a value, given the value, `low`, "
       "`high` and `count`. Outside them it is 0 or `count` + 1.",
       "width_bucket(35, 0, 100, 10)", "4"});
  AddTrigonometry(registry);
}

}  // namespace weir
