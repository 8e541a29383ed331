#include "core/types/numeric.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/random_values.h"

namespace weir {
namespace {

constexpr Text kGreatest = "99999999999999999999999999999999999999";

Numeric Read(Text text) { return *ParseNumeric(text); }

std::string Written(RowResult<Numeric> value) {
  if (!value) return std::string(Describe(value.state()).message);
  std::string text;
  AppendText(*value, text);
  return text;
}

TEST(Numeric, ResultsHavePostgresScales) {
  EXPECT_EQ(Written(Add(Read("12345678901234567.89"), Read("0.01"))), "12345678901234567.90");
  EXPECT_EQ(Written(Multiply(Read("1.50"), Read("-2.0"))), "-3.000");
  EXPECT_EQ(Written(Divide(Read("1"), Read("3"))), "0.33333333333333333333");
  EXPECT_EQ(Written(Divide(Read("20"), Read("3"))), "6.6666666666666667");
  EXPECT_EQ(Written(Divide(Read("1e20"), Read("7"))), "14285714285714285714");
  EXPECT_EQ(Written(Remainder(Read("-7.5"), Read("2"))), "-1.5");
}

TEST(Numeric, RoundsTheFractionBeforeItOverflows) {
  EXPECT_EQ(Written(Add(Read(kGreatest), Read("0.4"))), kGreatest);
  EXPECT_EQ(Written(Add(Read(kGreatest), Read("0.5"))), "number out of range");
  EXPECT_EQ(Written(Add(Read(kGreatest), Read(kGreatest))), "number out of range");
  EXPECT_EQ(Written(Multiply(Read("1.00000000000000000005"), Read("1.00000000000000000005"))),
            "1.0000000000000000001000000000000000000");
  EXPECT_EQ(Written(Remainder(Read(kGreatest), Read("0.007"))), "0.006");
}

TEST(Numeric, NanAndInfinities) {
  EXPECT_EQ(Written(Subtract(kNumericInfinity, kNumericInfinity)), "NaN");
  EXPECT_EQ(Written(Multiply(kNumericInfinity, Read("-2"))), "-Infinity");
  EXPECT_EQ(Written(Divide(Read("1"), kNumericInfinity)), "0");
  EXPECT_EQ(Written(Divide(kNumericInfinity, Read("0"))), "division by zero");
  EXPECT_GT(Compare(kNumericNan, kNumericInfinity), 0);
}

TEST(Numeric, Rescales) {
  EXPECT_EQ(Written(Rescale(Read("-2.5"), 0)), "-3");
  EXPECT_EQ(Written(Rescale(Read("1250"), -2)), "1300");
  EXPECT_EQ(Written(Rescale(Read("1e-100"), 0, Rounding::kCeiling)), "1");
  EXPECT_EQ(Written(Rescale(Read("-1e-100"), 0, Rounding::kFloor)), "-1");
  EXPECT_EQ(Written(Rescale(Read(kGreatest), -1)), "number out of range");
  EXPECT_EQ(Written(Rescale(Read(kGreatest), -500)), "0");
}

TEST(Numeric, ToDoubleRoundsCorrectlyAndKeepsOrder) {
  RandomValues random(1);
  Numeric previous;
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = random.Value(TypeId::kNumeric);
    const Numeric value = Read(text);
    if (IsNan(value)) continue;
    ASSERT_EQ(ToDouble(value), std::strtod(text.c_str(), nullptr)) << text;
    ASSERT_TRUE(Compare(value, previous) > 0 ? ToDouble(value) >= ToDouble(previous)
                                             : ToDouble(value) <= ToDouble(previous));
    previous = value;
  }
}

}  // namespace
}  // namespace weir
