// sum and avg. Each kind of total gives both.
#include <cmath>

#include "core/functions/numbers/float_range.h"
#include "core/functions/time/arithmetic.h"
#include "core/types/interval.h"
#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/exact_results.h"

namespace weir {
namespace {

// Leaves no padding in a state.
using Int128 [[gnu::aligned(8)]] = __int128;

template <typename Result>
struct IntegerTotal {
  using Inputs =
      std::conditional_t<std::is_same_v<Result, int64_t>, TypeList<int16_t, int32_t>, Integers>;
  struct State {
    Int128 sum = 0;
    int64_t count = 0;
  };

  static void Add(State& state, int64_t value, int diff) {
    Merge(state, {__int128{value} * diff, diff});
  }
  static void Merge(State& to, const State& from) {
    to.sum += from.sum;
    to.count += from.count;
  }
  static int64_t Count(const State& state) { return state.count; }
  static double Roughly(const State& state) {
    return Sum(state) ? RoughDouble(state.sum) : kNoEstimate;
  }
  static RowResult<Result> Sum(const State& state) {
    if constexpr (std::is_same_v<Result, Numeric>) {
      return Numeric::Of(state.sum);
    } else {
      if (!FitsInt64(state.sum)) return RowState::kOverflow;
      return static_cast<int64_t>(state.sum);
    }
  }
  static RowResult<Numeric> Average(const State& state) {
    return Divide(Numeric::Of(state.sum), Numeric::Of(state.count));
  }
};

struct NumericTotal : ExactAggregate<Sums, Numeric> {
  using Inputs = TypeList<Numeric>;

  static int64_t Count(const State& state) { return state.count(); }
  static double Roughly(const State& state) {
    const auto& term = state.terms()[0];
    const std::optional<__int128> digits = term.totals.sum.Narrow();
    if (state.terms().size() == 1 && term.scale < kMinusZero && digits && FitsInt64(*digits)) {
      return RoughDouble(Numeric::Of(*digits, static_cast<int32_t>(term.scale)));
    }
    const RowResult<Numeric> sum = Sum(state);
    return sum ? RoughDouble(*sum) : kNoEstimate;
  }
  static RowResult<Numeric> Sum(const State& state) { return NumericSum(state); }
  static RowResult<Numeric> Average(const State& state) { return NumericAverage(state); }
};

// Adding zero turns -0 into 0, as PostgreSQL's average does.
RowResult<double> FloatAverage(RowResult<double> sum, int64_t count) {
  return sum ? (*sum + 0.0) / static_cast<double>(count) : sum;
}

// Where no row is taken back.
template <std::floating_point Result>
struct FloatTotal {
  using Inputs = TypeList<float, double>;
  static constexpr int64_t kOverflowed = -1;
  struct State {
    double sum = -0.0;
    int64_t count = 0;  // Or kOverflowed, and then the sum is not finite.
  };

  static void Add(State& state, double value, int /*diff*/) { Merge(state, {value, 1}); }
  static void Merge(State& to, const State& from) {
    State both{to.sum + from.sum, to.count + from.count};
    if (!std::isfinite(both.sum)) [[unlikely]] {
      if (to.count == kOverflowed || from.count == kOverflowed ||
          (std::isfinite(to.sum) && std::isfinite(from.sum))) {
        both.count = kOverflowed;
      }
    }
    to = both;
  }
  static int64_t Count(const State& state) { return state.count; }
  static double Roughly(const State& state) {
    const RowResult<Result> sum = Sum(state);
    return sum ? *sum : kNoEstimate;
  }
  static RowResult<Result> Sum(const State& state) {
    if (state.count == kOverflowed) return RowState::kOverflow;
    return InRange(static_cast<Result>(state.sum), std::isinf(state.sum));
  }
  static RowResult<double> Average(const State& state) {
    return FloatAverage(Sum(state), state.count);
  }
};

template <std::floating_point Result>
struct ExactFloatTotal : ExactAggregate<Sums, double> {
  using Inputs = TypeList<float, double>;

  static int64_t Count(const State& state) { return state.count(); }
  static double Roughly(const State& state) {
    const RowResult<Result> sum = Sum(state);
    return sum ? *sum : kNoEstimate;
  }
  static RowResult<Result> Sum(const State& state) {
    const long double sum = FloatSum(state);
    return InRange(static_cast<Result>(sum), std::isinf(sum));
  }
  static RowResult<double> Average(const State& state) {
    return FloatAverage(Sum(state), state.count());
  }
};

struct IntervalTotal {
  using Inputs = TypeList<Interval>;
  struct State {
    Int128 months = 0;
    Int128 days = 0;
    Int128 micros = 0;
    int64_t count = 0;
  };

  static void Add(State& state, Interval value, int diff) {
    const __int128 sign = diff;
    Merge(state, {sign * value.months, sign * value.days, sign * value.micros, diff});
  }
  static void Merge(State& to, const State& from) {
    to.months += from.months;
    to.days += from.days;
    to.micros += from.micros;
    to.count += from.count;
  }
  static int64_t Count(const State& state) { return state.count; }
  static double Roughly(const State& /*state*/) { return kNoEstimate; }
  static RowResult<Interval> Sum(const State& state) {
    return IntervalOf(state.months, state.days, state.micros);
  }
  static RowResult<Interval> Average(const State& state) {
    const RowResult<Interval> sum = Sum(state);
    return sum ? DivideInterval(*sum, static_cast<double>(state.count)) : sum;
  }
};

template <typename Total>
struct Sum : Total {
  using typename Total::State;

  static auto Finish(const State& state, Arena& /*arena*/) {
    return Total::Count(state) == 0 ? std::nullopt : Total::Sum(state);
  }
  static double Estimate(const State& state) {
    return Total::Count(state) == 0 ? kNoEstimate : Total::Roughly(state);
  }
};

template <typename Total>
struct Average : Total {
  using typename Total::State;

  static auto Finish(const State& state, Arena& /*arena*/) {
    return Total::Count(state) == 0 ? std::nullopt : Total::Average(state);
  }
  static double Estimate(const State& state) {
    return Sum<Total>::Estimate(state) / static_cast<double>(Total::Count(state));
  }
};

template <template <typename> typename Finishing, typename Total, typename Retracting = Total>
constexpr auto kMake = MakeAggregate<Finishing<Total>, Finishing<Retracting>>;

}  // namespace

void AddSums(AggregateList& list) {
  FunctionDoc doc{.name = "sum", .summary = "The sum.", .example = "sum(n)", .result = "12"};
  const auto add = [&](Slot parameter, Slot result, auto make) {
    list.Add(doc, {parameter}, result, {.light = true, .make = make});
  };
  add(kSlotOf<int16_t>, kSlotOf<int64_t>, kMake<Sum, IntegerTotal<int64_t>>);
  add(kSlotOf<int32_t>, kSlotOf<int64_t>, kMake<Sum, IntegerTotal<int64_t>>);
  add(kSlotOf<int64_t>, kSlotOf<Numeric>, kMake<Sum, IntegerTotal<Numeric>>);
  add(kSlotOf<Numeric>, kSlotOf<Numeric>, kMake<Sum, NumericTotal>);
  add(kSlotOf<float>, kSlotOf<float>, kMake<Sum, FloatTotal<float>, ExactFloatTotal<float>>);
  add(kSlotOf<double>, kSlotOf<double>, kMake<Sum, FloatTotal<double>, ExactFloatTotal<double>>);
  add(kSlotOf<Interval>, kSlotOf<Interval>, kMake<Sum, IntervalTotal>);

  doc = {
      .name = "avg", .summary = "The mean.", .example = "avg(n)", .result = "3.0000000000000000"};
  for (const Slot integer : {kSlotOf<int16_t>, kSlotOf<int32_t>, kSlotOf<int64_t>}) {
    add(integer, kSlotOf<Numeric>, kMake<Average, IntegerTotal<Numeric>>);
  }
  add(kSlotOf<Numeric>, kSlotOf<Numeric>, kMake<Average, NumericTotal>);
  for (const Slot floating : {kSlotOf<float>, kSlotOf<double>}) {
    add(floating, kSlotOf<double>, kMake<Average, FloatTotal<double>, ExactFloatTotal<double>>);
  }
  add(kSlotOf<Interval>, kSlotOf<Interval>, kMake<Average, IntervalTotal>);
}

}  // namespace weir
