#include "core/types/codec.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "core/types/json_text.h"
#include "core/types/number.h"
#include "tests/support/random_values.h"

namespace weir {
namespace {

using enum TypeId;

// What `write` makes of the text once it is read, or the SQLSTATE if it cannot be.
std::string Rewrite(Type type, Text text, void (*write)(Datum, std::string&) = AppendText) {
  Arena arena;
  const RowResult<Datum> value = ParseDatum(text, type, arena);
  if (!value) return std::string(Describe(value.state()).code);
  std::string out;
  write(*value, out);
  return out;
}

void ExpectRewrites(Type type, std::initializer_list<std::pair<Text, Text>> cases) {
  for (const auto& [text, expected] : cases) EXPECT_EQ(Rewrite(type, text), expected) << text;
}

constexpr Text kInvalid = "22P02";
constexpr Text kOutOfRange = "22003";

TEST(Codec, Booleans) {
  ExpectRewrites(kBool, {{" TRUE ", "t"},
                         {"ye", "t"},
                         {"on", "t"},
                         {"of", "f"},
                         {"0", "f"},
                         {"o", kInvalid},
                         {"", kInvalid},
                         {"truer", kInvalid},
                         {"01", kInvalid}});
}

TEST(Codec, Integers) {
  ExpectRewrites(kInt16, {{"-32768", "-32768"}, {"32768", kOutOfRange}, {" +007\n", "7"}});
  ExpectRewrites(kInt64, {{"9007199254740993", "9007199254740993"},
                          {"-9223372036854775808", "-9223372036854775808"},
                          {"9223372036854775808", kOutOfRange},
                          {"", kInvalid},
                          {"+-1", kInvalid},
                          {"1.0", kInvalid},
                          {"1 2", kInvalid}});
}

TEST(Codec, Floats) {
  ExpectRewrites(kFloat64, {{"1e14", "100000000000000"},
                            {"1e15", "1e+15"},
                            {".0001", "0.0001"},
                            {"0.00001", "1e-05"},
                            {"-0", "-0"},
                            {"1e23", "9.999999999999999e+22"},
                            {"5e-324", "5e-324"},
                            {"0e999", "0"},
                            {"1e-400", kOutOfRange},
                            {"1e400", kOutOfRange},
                            {" -inf", "-Infinity"},
                            {"nan", "NaN"},
                            {"1e", kInvalid},
                            {".", kInvalid}});
  ExpectRewrites(kFloat32, {{"100000", "100000"},
                            {"1234567", "1.234567e+06"},
                            {"0.1", "0.1"},
                            {"9e9", "8.999999e+09"},
                            {"1e39", kOutOfRange}});
}

TEST(Codec, EveryFloatReadsBackFromItsText) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto wide = std::bit_cast<double>(random());
    const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(random()));
    std::string text;
    AppendText(wide, text);
    ASSERT_EQ(Compare(*ParseFloat64(text), wide), 0) << text;
    text.clear();
    AppendText(narrow, text);
    ASSERT_EQ(Compare(*ParseFloat32(text), narrow), 0) << text;
  }
}

TEST(Codec, Numerics) {
  ExpectRewrites(kNumeric, {{"1.50", "1.50"},
                            {"-.5", "-0.5"},
                            {"-0.0", "0.0"},
                            {"1.5e3", "1500"},
                            {"15e-3", "0.015"},
                            {" inf ", "Infinity"},
                            {"1e38", kOutOfRange},
                            {"1e2000000000", kOutOfRange},
                            {"0e2000000000", "0"},
                            {"0.999999999999999999999999999999999999999",
                             "1.0000000000000000000000000000000000000"},
                            {"-", kInvalid},
                            {"1.2.3", kInvalid},
                            {"e5", kInvalid}});
  Type money = kNumeric;
  money.modifier = 4;
  money.scale = 2;
  ExpectRewrites(money, {{"1", "1.00"},
                         {"-1.005", "-1.01"},
                         {"99.995", kOutOfRange},
                         {"0.004999999999999999999999999999999999999999999", "0.00"},
                         {"NaN", "NaN"},
                         {"Infinity", kOutOfRange}});
}

TEST(Codec, Varchar) {
  Type type = kText;
  type.modifier = 2;
  ExpectRewrites(type, {{"éé", "éé"}, {"ab   ", "ab"}, {"abc", "22001"}});
}

TEST(Codec, Uuids) {
  constexpr Text kUsual = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
  ExpectRewrites(kUuid, {{kUsual, kUsual},
                         {"{A0EE-BC999C0B4EF8BB6D6BB9BD380A11}", kUsual},
                         {kUsual.substr(1), kInvalid},
                         {"{", kInvalid},
                         {"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1g", kInvalid}});
}

TEST(Codec, Addresses) {
  ExpectRewrites(kInet, {{"10.1.2.3/32", "10.1.2.3"},
                         {"10.1/8", "10.1.0.0/8"},
                         {"FD00:0:0::1/64", "fd00::1/64"},
                         {"10.1.2", kInvalid},
                         {"10.1.2.256", kInvalid},
                         {"1.2.3.4.5", kInvalid},
                         {"1.2.3.4/33", kInvalid},
                         {"1::2::3", kInvalid},
                         {"", kInvalid}});
  ExpectRewrites(kCidr, {{"10", "10.0.0.0/8"},
                         {"192.1", "192.1.0.0/24"},
                         {"::1", "::1/128"},
                         {"10.1.2.3/8", kInvalid}});
}

TEST(Codec, JsonHasStringsForWhatItsNumbersLack) {
  EXPECT_EQ(Rewrite(kBool, "t", AppendJson), "true");
  EXPECT_EQ(Rewrite(kNumeric, "1.50", AppendJson), "1.50");
  EXPECT_EQ(Rewrite(kNumeric, "nan", AppendJson), R"("NaN")");
  EXPECT_EQ(Rewrite(kFloat32, "-inf", AppendJson), R"("-Infinity")");
  EXPECT_EQ(Rewrite(kInet, "::1", AppendJson), R"("::1")");
}

TEST(Codec, JsonStringsAreEscapedAtAnyOffset) {
  const std::pair<Text, Text> escapes[] = {
      {"\"", "\\\""}, {"\\", "\\\\"}, {"\n", "\\n"}, {"\x1f", "\\u001f"}, {"é\x7f /", "é\x7f /"}};
  for (size_t offset = 0; offset < 20; ++offset) {
    const std::string filler(offset, 'x');
    for (const auto& [raw, escaped] : escapes) {
      std::string out;
      AppendJsonString(filler + std::string(raw) + filler, out);
      EXPECT_EQ(out, '"' + filler + std::string(escaped) + filler + '"');
    }
  }
}

TEST(Codec, TextOrderAndIdentityAgreeForEveryType) {
  RandomValues random(1);
  for (auto id = static_cast<uint8_t>(kBool); id <= static_cast<uint8_t>(kArray); ++id) {
    const Type type = TypeId{id} == kArray ? Type::ArrayOf(kNumeric) : TypeId{id};
    for (int i = 0; i < 1000; ++i) {
      const std::string a = random.Value(type);
      const std::string b = i % 4 == 0 ? Rewrite(type, a) : random.Value(type);
      Arena arena;
      const Datum left = *ParseDatum(a, type, arena);
      const Datum right = *ParseDatum(b, type, arena);
      const int order = Compare(left, right);
      ASSERT_TRUE(order == 0 || i % 4 != 0) << a << " was written as " << b;
      ASSERT_EQ(order < 0, Compare(right, left) > 0) << a << " and " << b;
      ASSERT_EQ(order == 0, Rewrite(type, a, AppendIdentity) == Rewrite(type, b, AppendIdentity))
          << a << " and " << b;
    }
  }
}

}  // namespace
}  // namespace weir
