// Percentiles, exact and approximate, and the median.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/error.h"
#include "core/functions/time/arithmetic.h"
#include "core/limits.h"
#include "core/types/array.h"
#include "core/types/interval.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/ranked.h"

namespace weir {
namespace {

using AtFraction = RowResult<Datum> (*)(const Ranks& ranks, double fraction, Arena& arena);

RowResult<Datum> Discrete(const Ranks& ranks, double fraction, Arena& /*arena*/) {
  const auto place = static_cast<int64_t>(std::ceil(fraction * static_cast<double>(ranks.count)));
  return ranks.at(std::max<int64_t>(place, 1) - 1);
}

RowResult<double> Between(double low, double high, double part) {
  return low + (part * (high - low));
}

RowResult<Interval> Between(Interval low, Interval high, double part) {
  const auto combine = [](Interval a, __int128 sign, Interval b) {
    return IntervalOf(a.months + (sign * b.months), a.days + (sign * b.days),
                      a.micros + (sign * b.micros));
  };
  const RowResult<Interval> gap = combine(high, -1, low);
  const RowResult<Interval> step = gap ? MultiplyInterval(*gap, part) : gap;
  return step ? combine(low, 1, *step) : step;
}

template <typename T>
RowResult<Datum> Continuous(const Ranks& ranks, double fraction, Arena& arena) {
  const double place = fraction * static_cast<double>(ranks.count - 1);
  const auto below = static_cast<int64_t>(place);
  const double part = place - static_cast<double>(below);
  if (part == 0) return ranks.at(below);
  const Datum low = ranks.at(below);
  const Datum high = ranks.at(below + 1);
  const RowResult<T> value = Between(low.As<T>(), high.As<T>(), part);
  if (!value) return value.state();
  return Datum::Of(*value).CopyTo(arena);
}

// The constant, or each of its elements.
std::vector<Datum> FractionsIn(const Value& constant) {
  if (constant.is_null() || constant.datum().type() != TypeId::kArray) return {constant.datum()};
  const auto array = constant.As<Array>();
  std::vector<Datum> fractions;
  fractions.reserve(Cardinality(array));
  for (uint32_t i = 0; i < Cardinality(array); ++i) fractions.push_back(ElementAt(array, i));
  return fractions;
}

void CheckFractions(const AggregateCall& call) {
  for (const Datum fraction : FractionsIn(call.constants[0])) {
    if (fraction.is_null() || (fraction.As<double>() >= 0 && fraction.As<double>() <= 1)) continue;
    throw Error(sqlstate::kOutOfRange,
                fmt::format("percentile value {} is not between 0 and 1", fraction.As<double>()))
        .Hint("write a fraction, such as 0.95 for the 95th percentile");
  }
}

RowResult<Datum> AtEach(const Ranks& ranks, AtFraction at, const Value& fractions, TypeId type,
                        Arena& arena) {
  std::vector<Datum> elements = FractionsIn(fractions);
  size_t bytes = 0;
  for (Datum& element : elements) {
    if (element.is_null()) continue;
    const RowResult<Datum> value = at(ranks, element.As<double>(), arena);
    if (!value) return value;
    element = *value;
    bytes += sizeof(uint32_t) + element.bytes().size();
    if (bytes > kMaxValueBytes) return RowState::kValueTooLarge;
  }
  return Datum::Of(MakeArray(type, elements, arena));
}

// With no constant, the fraction is a half.
Pick PickFractions(const AggregateCall& call, AtFraction at) {
  return [at, type = call.type,
          fractions = call.constants.empty() ? Value::Of(0.5) : call.constants[0],
          descending = call.function->ordered_set && call.order[0].descending](
             const Ranks& ascending, Arena& arena) -> RowResult<Datum> {
    if (fractions.is_null()) return std::nullopt;
    const auto in_order = [&](int64_t rank) {
      return ascending.at(descending ? ascending.count - 1 - rank : rank);
    };
    const Ranks ranks{ascending.count, in_order};
    if (fractions.datum().type() != TypeId::kArray) return at(ranks, fractions.As<double>(), arena);
    return AtEach(ranks, at, fractions, type.element, arena);
  };
}

template <AtFraction kAt>
std::unique_ptr<Accumulators> MakeExact(const AggregateCall& call, std::span<const Type> input,
                                        bool /*retracts*/) {
  return MakeRanked(call, input, PickFractions(call, kAt));
}

// The sketch is DDSketch's: counts in buckets whose width is in proportion to their distance from
// zero. Rounding to eight significant bits gives 128 for each power of two, and keeps order.
double RoundToBucket(double value) {
  constexpr int kBits = 8;
  if (!std::isfinite(value)) return value;
  int exponent = 0;
  const double scaled = std::frexp(value, &exponent) * (1 << kBits);
  const double rounded = std::ldexp(std::rint(scaled), exponent - kBits);
  return std::isinf(rounded) ? std::copysign(std::numeric_limits<double>::max(), value) : rounded;
}

std::unique_ptr<Accumulators> MakeApproximate(const AggregateCall& call,
                                              std::span<const Type> /*input*/, bool /*retracts*/) {
  return MakeRanked(call, WordKeys(call.arguments[0], TypeId::kFloat64, RoundToBucket),
                    PickFractions(call, Discrete));
}

}  // namespace

void AddPercentiles(AggregateList& list) {
  // With one fraction, and with an array of them.
  const auto add = [&](const FunctionDoc& doc, Slot value, bool ordered_set, auto make) {
    const AggregateFunction traits{.constant_parameters = 1,
                                   .ordered_set = ordered_set,
                                   .check = CheckFractions,
                                   .make = make};
    const auto array_of = [](Slot slot) {
      return slot == kElementSlot ? kArraySlot : Slot{.type = Type::ArrayOf(slot.type)};
    };
    list.Add(doc, {value, kSlotOf<double>}, value, traits);
    list.Add(doc, {value, array_of(kSlotOf<double>)}, array_of(value), traits);
  };
  const FunctionDoc continuous{
      .name = "percentile_cont",
      .summary =
          "The value at a constant fraction of the way through, interpolated between its "
          "neighbours. An array of fractions gives an array.",
      .example = "percentile_cont(0.75) WITHIN GROUP (ORDER BY n)",
      .result = "3.25"};
  add(continuous, kSlotOf<double>, true, MakeExact<Continuous<double>>);
  add(continuous, kSlotOf<Interval>, true, MakeExact<Continuous<Interval>>);
  add({.name = "percentile_disc",
       .summary = "The first value at or past a constant fraction of the way through.",
       .example = "percentile_disc(ARRAY[0.25, 1]) WITHIN GROUP (ORDER BY n)",
       .result = "{1,7}"},
      kElementSlot, true, MakeExact<Discrete>);
  add({.name = "approx_percentile",
       .summary = "Within 0.4% of `percentile_disc`, in memory that depends on the range of the "
                  "values and not on their number.",
       .example = "approx_percentile(n * 1000, 0.9)",
       .result = "7008"},
      kSlotOf<double>, false, MakeApproximate);

  const FunctionDoc median{.name = "median",
                           .summary = "The same as `percentile_cont(0.5)`.",
                           .example = "median(n)",
                           .result = "2"};
  list.Add(median, {kSlotOf<double>}, kSlotOf<double>, {.make = MakeExact<Continuous<double>>});
  list.Add(median, {kSlotOf<Interval>}, kSlotOf<Interval>,
           {.make = MakeExact<Continuous<Interval>>});
}

}  // namespace weir
