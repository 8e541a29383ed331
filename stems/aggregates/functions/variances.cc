// Variances and standard deviations.
#include <cmath>

#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/exact_results.h"

namespace weir {
namespace {

struct NumericVariance : ExactAggregate<SumsAndSquares, Numeric> {
  using Inputs = TypeList<int16_t, int32_t, int64_t, Numeric>;

  RowResult<Numeric> Finish(const State& state, Arena& /*arena*/) const {
    return NumericSpread(state, spread);
  }

  Spread spread;
};

struct ExactFloatVariance : ExactAggregate<SumsAndSquares, double> {
  using Inputs = TypeList<float, double>;

  RowResult<double> Finish(const State& state, Arena& /*arena*/) const {
    return FloatSpread(state, spread);
  }

  Spread spread;
};

// Where no row is taken back: Welford's method, with Chan's rule for merging. The mean is kept as
// an offset from the first value, so that values far from zero cost it no digits.
struct FloatVariance {
  using Inputs = TypeList<float, double>;
  struct State {
    int64_t count = 0;
    double origin = 0;  // NaN once a value is not finite.
    double mean = 0;
    double squared_deviations = 0;
  };

  static void Add(State& state, double value, int /*diff*/) {
    Merge(state, {.count = 1, .origin = std::isfinite(value) ? value : std::nan("")});
  }
  static void Merge(State& to, const State& from) {
    if (from.count == 0) return;
    if (to.count == 0) {
      to = from;
      return;
    }
    const double gap = (from.origin - to.origin) + (from.mean - to.mean);
    const double step =
        gap * (static_cast<double>(from.count) / static_cast<double>(to.count + from.count));
    to.squared_deviations += from.squared_deviations + (gap * step * static_cast<double>(to.count));
    to.mean += step;
    to.count += from.count;
    if (std::isnan(from.origin)) to.origin = from.origin;
  }
  RowResult<double> Result(const State& state) const {
    const int64_t freedom = spread.Freedom(state.count);
    if (freedom <= 0) return std::nullopt;
    if (std::isnan(state.origin)) return state.origin;
    if (!std::isfinite(state.squared_deviations)) return RowState::kOverflow;
    const double variance = state.squared_deviations / static_cast<double>(freedom);
    return spread.root ? std::sqrt(variance) : variance;
  }
  RowResult<double> Finish(const State& state, Arena& /*arena*/) const { return Result(state); }
  double Estimate(const State& state) const {
    const RowResult<double> result = Result(state);
    return result ? *result : kNoEstimate;
  }

  Spread spread;
};

template <Spread kSpread>
std::unique_ptr<Accumulators> Make(const AggregateCall& call, std::span<const Type> /*input*/,
                                   bool retracts) {
  if (call.type.id == TypeId::kNumeric) return Accumulate(call, NumericVariance{.spread = kSpread});
  if (retracts) return Accumulate(call, ExactFloatVariance{.spread = kSpread});
  return Accumulate(call, FloatVariance{kSpread});
}

}  // namespace

void AddVariances(AggregateList& list) {
  const auto add = [&](const FunctionDoc& doc, auto make) {
    ForEach(Numbers{}, [&]<typename T>(T) {
      list.Add(doc, {kSlotOf<T>}, std::is_floating_point_v<T> ? kSlotOf<double> : kSlotOf<Numeric>,
               {.light = true, .make = make});
    });
  };
  constexpr Spread kSampleVariance{.sample = true};
  constexpr Spread kSampleDeviation{.sample = true, .root = true};
  add({.name = "var_samp",
       .summary = "The variance of a sample. NULL for one value.",
       .example = "var_samp(n)",
       .result = "7.3333333333333333"},
      Make<kSampleVariance>);
  add({.name = "variance",
       .summary = "The same as `var_samp`.",
       .example = "variance(n::float8)",
       .result = "7.333333333333333"},
      Make<kSampleVariance>);
  add({.name = "var_pop",
       .summary = "The variance of a population.",
       .example = "var_pop(n)",
       .result = "5.5000000000000000"},
      Make<Spread{}>);
  add({.name = "stddev_samp",
       .summary = "The standard deviation of a sample. NULL for one value.",
       .example = "stddev_samp(n)",
       .result = "2.7080128015453201"},
      Make<kSampleDeviation>);
  add({.name = "stddev",
       .summary = "The same as `stddev_samp`.",
       .example = "round(stddev(n), 2)",
       .result = "2.71"},
      Make<kSampleDeviation>);
  add({.name = "stddev_pop",
       .summary = "The standard deviation of a population.",
       .example = "stddev_pop(n)",
       .result = "2.3452078799117148"},
      Make<Spread{.root = true}>);
}

}  // namespace weir
