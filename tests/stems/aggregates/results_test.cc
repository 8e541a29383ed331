// Results at the edges: of precision, of range and of size.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/limits.h"
#include "stems/aggregates/accumulators.h"
#include "stems/aggregates/state/counted_set.h"
#include "tests/stems/aggregates/text_rows.h"

namespace weir::testing {
namespace {

using enum TypeId;
using Texts = std::vector<std::string>;

const std::string kOverflow = "error: " + std::string(Describe(RowState::kOverflow).message);
const std::string kTooLarge = "error: " + std::string(Describe(RowState::kValueTooLarge).message);

// One state of an aggregate, all of whose arguments are the same column.
class One {
 public:
  One(std::string_view name, Type type, bool retracts, std::vector<Value> constants = {})
      : input_{type} {
    const std::vector<uint32_t> arguments(name == "string_agg" ? 2 : 1, 0);
    state_ =
        Accumulators::Make(CallOf(name, input_, arguments, std::move(constants)), input_, retracts);
    state_->Resize(1);
  }

  // Gives the new result.
  std::string Add(const Texts& values, int8_t diff = 1) {
    std::vector<Cells> rows;
    for (const std::string& value : values) rows.push_back({value});
    Arena arena;
    state_->Add(BatchOf(input_, rows, arena), {}, std::vector<StateId>(rows.size()),
                std::vector<int8_t>(rows.size(), diff));
    return CellText(state_->Finish(std::vector<StateId>{0}, arena), 0);
  }
  size_t bytes() const { return state_->bytes(); }

 private:
  std::vector<Type> input_;
  std::unique_ptr<Accumulators> state_;
};

Texts Range(int begin, int end) {
  Texts values;
  for (int n = begin; n < end; ++n) values.push_back(std::to_string(n));
  return values;
}

TEST(AggregateResultsTest, ExactFloatSumLosesNothingAndRoundsOnce) {
  One sum("sum", kFloat64, true);
  EXPECT_EQ(sum.Add({"1e300", "1", "5e-324", "-1e300"}), "1");
  EXPECT_EQ(sum.Add({"1"}, -1), "5e-324");
  // Half of the last place, and a little more.
  EXPECT_EQ(sum.Add({"9007199254740992", "1"}), "9.007199254740994e+15");
  EXPECT_EQ(sum.Add({"1.7e308", "1.7e308"}), kOverflow);
  EXPECT_EQ(sum.Add({"Infinity", "-Infinity"}), "NaN");
  EXPECT_EQ(sum.Add({"Infinity", "-Infinity", "1.7e308"}, -1), "1.7e+308");
}

TEST(AggregateResultsTest, FloatSumOverflowsOnlyFromFiniteValues) {
  EXPECT_EQ(One("sum", kFloat64, false).Add({"1.7e308", "1.7e308", "-Infinity"}), kOverflow);
  EXPECT_EQ(One("sum", kFloat32, false).Add({"3e38", "3e38"}), kOverflow);
  EXPECT_EQ(One("sum", kFloat64, false).Add({"Infinity", "1.7e308", "1.7e308"}), "Infinity");
}

TEST(AggregateResultsTest, NumericSumHasTheScaleOfTheRowsThatRemain) {
  const std::string most(38, '9');
  One sum("sum", kNumeric, true);
  EXPECT_EQ(sum.Add({"1.5", "2.250", "3"}), "6.750");
  EXPECT_EQ(sum.Add({"2.250"}, -1), "4.5");
  EXPECT_EQ(sum.Add({most, most, most}), kOverflow);
  EXPECT_EQ(sum.Add({most, most, most, "1.5"}, -1), "3");
  EXPECT_EQ(One("avg", kNumeric, false).Add({most, most, most}), most);
}

TEST(AggregateResultsTest, VarianceKeepsItsDigitsFarFromZero) {
  for (const bool retracts : {false, true}) {
    EXPECT_EQ(
        One("var_samp", kFloat64, retracts)
            .Add({"1000000000000004", "1000000000000007", "1000000000000013", "1000000000000016"}),
        "30");
    EXPECT_EQ(One("stddev_pop", kFloat64, retracts).Add(Texts(1000, "0.1")), "0");
  }
}

TEST(AggregateResultsTest, AListPastTheLimitIsAnErrorUntilRowsGo) {
  const Texts large(3, std::string(kMaxValueBytes / 3, 'x'));
  for (const char* name : {"array_agg", "string_agg"}) {
    One list(name, kText, true);
    const std::string small = list.Add({"a"});
    EXPECT_EQ(list.Add(large), kTooLarge);
    EXPECT_EQ(list.Add(large, -1), small);
    EXPECT_LT(list.bytes(), 1000);

    One growing(name, kText, false);
    EXPECT_EQ(growing.Add(large), kTooLarge);
    const size_t bytes = growing.bytes();
    EXPECT_EQ(growing.Add(large), kTooLarge);
    EXPECT_EQ(growing.bytes(), bytes);
  }
}

TEST(AggregateResultsTest, ApproximateCountIsCloseAndTheSameAfterRowsGo) {
  One plain("approx_count_distinct", kInt64, false);
  One retracting("approx_count_distinct", kInt64, true);
  retracting.Add(Range(0, 150'000));
  int count = 0;
  std::string result;
  for (const int next : {1, 10, 100, 1000, 3000, 30'000, 100'000}) {
    result = plain.Add(Range(std::exchange(count, next), next));
    EXPECT_NEAR(std::stod(result), count, count * 0.025);
    EXPECT_LT(plain.bytes(), std::min(200 + (count * 8), 17'000));
  }
  EXPECT_EQ(retracting.Add(Range(count, 150'000), -1), result);
}

TEST(AggregateResultsTest, ApproximatePercentileIsCloseAndSmall) {
  for (const double fraction : {0.0, 0.01, 0.5, 0.999}) {
    One approximate("approx_percentile", kFloat64, false, {Value::Of(fraction)});
    One exact("percentile_disc", kFloat64, false, {Value::Of(fraction)});
    const Texts values = Range(-10'000, 30'000);
    const double wanted = std::stod(exact.Add(values));
    EXPECT_NEAR(std::stod(approximate.Add(values)), wanted, std::abs(wanted) * 0.004);
    EXPECT_LT(approximate.bytes() * 10, exact.bytes());
  }
}

TEST(CountedSetTest, FindsEveryRankAsItGrowsAndShrinks) {
  std::mt19937_64 random(1);
  CountedSet<int64_t> set;
  std::vector<int64_t> keys(40'000);
  for (int64_t& key : keys) {
    key = static_cast<int64_t>(random() % 25'000);
    set.Add(key, 1, std::less());
  }
  while (!keys.empty()) {
    std::vector<int64_t> sorted = keys;
    std::ranges::sort(sorted);
    ASSERT_EQ(set.total(), std::ssize(sorted));
    for (size_t rank = 0; rank < sorted.size(); ++rank) ASSERT_EQ(set.At(rank), sorted[rank]);
    // The least keys go, which leaves inner nodes out of date, and some come back.
    for (size_t i = 0; i < sorted.size() / 4; ++i) set.Add(sorted[i], -1, std::less());
    for (size_t i = sorted.size() / 4; i-- > 0;) set.Add(sorted[i], 1, std::less());
    for (const size_t half = keys.size() / 2; keys.size() > half; keys.pop_back()) {
      set.Add(keys.back(), -1, std::less());
    }
  }
  EXPECT_EQ(set.bytes(), 0);
}

}  // namespace
}  // namespace weir::testing
