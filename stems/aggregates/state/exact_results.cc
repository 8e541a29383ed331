#include "stems/aggregates/state/exact_results.h"

#include "core/functions/numbers/float_range.h"
#include "core/types/wide_integer.h"
#include "core/types/wide_numeric.h"

namespace weir {
namespace {

using wide::Integer;

enum class Base : uint8_t { kTwo, kTen };

template <size_t kWords>
Integer ToInteger(const Words<kWords>& number) {
  Integer result = static_cast<int64_t>(number.words.back());
  for (size_t i = kWords - 1; i-- > 0;) {
    result *= __int128{1} << 64;
    result += number.words[i];
  }
  return result;
}

// All finite terms, at the greatest of their scales.
struct Combined {
  Integer sum;
  Integer squares;
  int scale = 0;
};

template <typename Totals>
Combined Combine(const ExactTotals<Totals>& totals, Base base) {
  Combined all;
  for (const auto& term : totals.terms()) {
    if (term.scale < kMinusZero) all.scale = std::max(all.scale, static_cast<int>(term.scale));
  }
  for (const auto& term : totals.terms()) {
    if (term.scale >= kMinusZero) continue;
    const auto shift = static_cast<int>(all.scale - term.scale);
    const Integer factor = base == Base::kTen ? wide::PowerOfTen(shift) : Integer(1) << shift;
    all.sum += ToInteger(term.totals.sum) * factor;
    if constexpr (std::is_same_v<Totals, SumsAndSquares>) {
      all.squares += ToInteger(term.totals.squares) * factor * factor;
    }
  }
  return all;
}

// The sum of the rows that are not finite, or zero.
template <typename Totals>
Numeric SumOfSpecials(const ExactTotals<Totals>& totals) {
  Numeric sum;
  for (const auto& term : totals.terms()) {
    if (term.scale == kNan) return kNumericNan;
    if (term.scale == kInfinity) sum = *Add(sum, kNumericInfinity);
    if (term.scale == kMinusInfinity) sum = *Add(sum, kNumericMinusInfinity);
  }
  return sum;
}

std::optional<Numeric> AsNumeric(std::optional<__int128> digits, int64_t scale) {
  if (!digits || *digits >= kPowersOfTen.back() || *digits <= -kPowersOfTen.back() ||
      scale > kMaxNumericScale) {
    return std::nullopt;
  }
  return Numeric::Of(*digits, static_cast<int32_t>(scale));
}

// The sum, if it is not finite or if 38 digits hold all of the working.
std::optional<Numeric> QuickSum(const ExactTotals<Sums>& totals) {
  if (const Numeric specials = SumOfSpecials(totals); !IsFinite(specials)) return specials;
  std::optional<Numeric> sum;
  for (const auto& term : totals.terms()) {
    const std::optional<Numeric> part = AsNumeric(term.totals.sum.Narrow(), term.scale);
    if (!part) return std::nullopt;
    const RowResult<Numeric> next = sum ? Add(*sum, *part) : *part;
    if (!next || (sum && next->scale < std::max(sum->scale, part->scale))) return std::nullopt;
    sum = *next;
  }
  return sum;
}

// Enough of a number for QuotientScale. Its scale may be negative.
Numeric LeadingDigits(Integer digits, int scale) {
  for (; abs(digits) >= kPowersOfTen.back(); --scale) digits /= 10;
  return Numeric::Of(digits.convert_to<__int128>(), scale);
}

struct Decimal {
  Integer digits;
  int scale;
};

Decimal Quotient(const Decimal& dividend, const Integer& divisor) {
  const int scale = std::max(
      dividend.scale,
      QuotientScale(LeadingDigits(dividend.digits, dividend.scale), LeadingDigits(divisor, 0)));
  return {wide::DivideRounding(dividend.digits * wide::PowerOfTen(scale - dividend.scale), divisor),
          scale};
}

// Rounded to the nearest, by Newton's method from a guess that is a little too high.
Integer SquareRoot(const Integer& square) {
  if (square == 0) return 0;
  Integer root(std::sqrt(square.convert_to<long double>()) * (1 + 0x1p-50L) + 1);
  for (Integer next; (next = (root + (square / root)) / 2) < root;) root = next;
  return square - (root * root) > root ? root + 1 : root;
}

// The variance of finite rows of one scale, if 38 digits hold all of the working.
std::optional<RowResult<Numeric>> QuickVariance(const ExactTotals<SumsAndSquares>& totals,
                                                int64_t freedom) {
  if (totals.terms().size() != 1) return std::nullopt;
  const auto& term = totals.terms()[0];
  const std::optional<__int128> squares = term.totals.squares.Narrow();
  __int128 scaled = 0;
  if (!squares || __builtin_mul_overflow(*squares, term.count, &scaled)) return std::nullopt;
  const __int128 sum = *term.totals.sum.Narrow();  // Its square is at most `scaled`.
  if (scaled == sum * sum) return Numeric{};
  const std::optional<Numeric> dividend = AsNumeric(scaled - (sum * sum), 2 * term.scale);
  if (!dividend) return std::nullopt;
  return Divide(*dividend, Numeric::Of(__int128{term.count} * freedom));
}

// digits / 2^scale, in 64 bits of which the last is set if any were dropped. Rounding that to fewer
// bits is as good as rounding the exact number.
long double ToLongDouble(const Integer& digits, int scale) {
  if (digits == 0) return 0;
  const Integer size = abs(digits);
  const int dropped = std::max(static_cast<int>(msb(size)) - 63, 0);
  const auto inexact = static_cast<uint64_t>(static_cast<int>(lsb(size)) < dropped);
  const long double top = Integer(size >> dropped).convert_to<uint64_t>() | inexact;
  return std::ldexp(top * digits.sign(), dropped - scale);
}

}  // namespace

RowResult<Numeric> NumericSum(const ExactTotals<Sums>& totals) {
  if (const std::optional<Numeric> sum = QuickSum(totals)) return *sum;
  const Combined all = Combine(totals, Base::kTen);
  return wide::Narrow(all.sum, all.scale);
}

RowResult<Numeric> NumericAverage(const ExactTotals<Sums>& totals) {
  if (const std::optional<Numeric> sum = QuickSum(totals)) {
    return Divide(*sum, Numeric::Of(totals.count()));
  }
  const Combined all = Combine(totals, Base::kTen);
  const Decimal average = Quotient({all.sum, all.scale}, totals.count());
  return wide::Narrow(average.digits, average.scale);
}

long double FloatSum(const ExactTotals<Sums>& totals) {
  if (const Numeric specials = SumOfSpecials(totals); !IsFinite(specials))
    return ToDouble(specials);
  if (const auto& term = totals.terms()[0]; totals.terms().size() == 1) {
    if (term.scale == kMinusZero) return -0.0L;
    if (const std::optional<__int128> sum = term.totals.sum.Narrow()) {
      return ToLongDouble(*sum, static_cast<int>(term.scale));
    }
  }
  const Combined all = Combine(totals, Base::kTwo);
  return ToLongDouble(all.sum, all.scale);
}

RowResult<Numeric> NumericSpread(const ExactTotals<SumsAndSquares>& totals, Spread spread) {
  const int64_t count = totals.count();
  const int64_t freedom = spread.Freedom(count);
  if (freedom <= 0) return std::nullopt;
  if (!IsFinite(SumOfSpecials(totals))) return kNumericNan;
  if (const auto quick = spread.root ? std::nullopt : QuickVariance(totals, freedom)) return *quick;

  const Combined all = Combine(totals, Base::kTen);
  const Integer dividend = (all.squares * count) - (all.sum * all.sum);
  if (dividend == 0) return Numeric{};
  Decimal result = Quotient({dividend, 2 * all.scale}, Integer(count) * freedom);
  if (spread.root) result.digits = SquareRoot(result.digits * wide::PowerOfTen(result.scale));
  return wide::Narrow(result.digits, result.scale);
}

RowResult<double> FloatSpread(const ExactTotals<SumsAndSquares>& totals, Spread spread) {
  const int64_t count = totals.count();
  const int64_t freedom = spread.Freedom(count);
  if (freedom <= 0) return std::nullopt;
  if (!IsFinite(SumOfSpecials(totals))) return std::numeric_limits<double>::quiet_NaN();
  const Combined all = Combine(totals, Base::kTwo);
  const auto variance = static_cast<double>(
      ToLongDouble((all.squares * count) - (all.sum * all.sum), 2 * all.scale) / count / freedom);
  return InRange(spread.root ? std::sqrt(variance) : variance, /*may_be_infinite=*/false);
}

}  // namespace weir
