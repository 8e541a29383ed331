#include <fmt/format.h>

#include "tests/ingest/reading.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A JSON value as a column of this type reads it, or the reason why it does not.
std::string Value(Type type, std::string_view json, const Settings& settings = {}) {
  const Outcome outcome = Read(fmt::format("{{\"v\":{}}}", json), {{"v", type}}, settings);
  if (!outcome.error.empty()) return outcome.error;
  return outcome.rows.empty() ? outcome.rejects.at(0).reason : outcome.rows.front();
}

TEST(Columns, SpellingsOfOneInstant) {
  for (const char* time :
       {"2026-03-01T10:00:00Z", "2026-03-01 10:00:00", "2026-03-01T11:00:00+01:00",
        "2026-03-01T10:00:00.000000000Z", "2026-03-01 10:00:00 UTC", "01-MAR-26 10:00:00"}) {
    EXPECT_EQ(Value(TypeId::kTimestampTz, fmt::format("\"{}\"", time)), "2026-03-01 10:00:00+00");
  }
  EXPECT_THAT(Value(TypeId::kTimestampTz, "\"0000-00-00 00:00:00\""),
              HasSubstr("column \"v\": \"0000-00-00 00:00:00\""));
}

TEST(Columns, EpochNumbers) {
  const Settings millis = {{"epoch_unit", "ms"}};
  EXPECT_EQ(Value(TypeId::kTimestampTz, "86400000000", millis), "1972-09-27 00:00:00+00");
  EXPECT_EQ(Value(TypeId::kTimestampTz, "-1000", millis), "1969-12-31 23:59:59+00");
  EXPECT_EQ(Value(TypeId::kDate, "-1000", millis), "1969-12-31");
  for (const char* ambiguous : {"86400000000", "-1000", "0", "45000"}) {
    EXPECT_THAT(Value(TypeId::kTimestampTz, ambiguous), HasSubstr("epoch_unit"));
  }
  for (const char* evident : {"1772359200.25", "1772359200250", "\"1772359200250000\"",
                              "1772359200250000000", "1.77235920025e9"}) {
    EXPECT_EQ(Value(TypeId::kTimestampTz, evident), "2026-03-01 10:00:00.25+00");
  }
  EXPECT_THAT(Value(TypeId::kTimestampTz, "1e30", millis), HasSubstr("out of range"));
  EXPECT_EQ(Value(TypeId::kDate, "20260301"), "2026-03-01");
}

TEST(Columns, TimeFormatAndDateOrder) {
  const Settings format = {{"time_format", "%d|%m|%Y %Hh"}};
  EXPECT_EQ(Value(TypeId::kTimestamp, "\"01|03|2026 10h\"", format), "2026-03-01 10:00:00");
  EXPECT_EQ(Value(TypeId::kDate, "\"2026-03-01\"", format), "2026-03-01");
  EXPECT_THAT(Value(TypeId::kDate, "\"1 March 2026\"", format), HasSubstr("time_format"));
  EXPECT_THAT(Value(TypeId::kDate, "\"01/03/2026\""), HasSubstr("date_order"));
  EXPECT_EQ(Value(TypeId::kDate, "\"01/03/2026\"", {{"date_order", "mdy"}}), "2026-01-03");
  EXPECT_THAT(RowsOf("d\n01/03/2026\n13/03/2026\n", {{"d", TypeId::kDate}}),
              ElementsAre("2026-03-01", "2026-03-13"));
}

TEST(Columns, AnExactKeyWinsInAnyOrder) {
  EXPECT_THAT(RowsOf(R"({"tenantId":7} {"TENANTID":8,"tenantid":9} {"tenantid":9,"TENANTID":8})"
                     R"({"tenantid":1,"tenantid":2} {"tenant\u0069d":3} {"tenantid":null} {})",
                     {{"tenantid", TypeId::kInt64}}),
              ElementsAre("7", "9", "9", "2", "3", "~", "~"));
  EXPECT_THAT(RowsOf(R"({"ÄRA":1})", {{"ära", TypeId::kInt64}}), ElementsAre("1"));
}

TEST(Columns, NumbersKeepEveryDigit) {
  Type money = TypeId::kNumeric;
  money.modifier = 19;
  money.scale = 2;
  EXPECT_EQ(Value(money, "12345678901234567.89"), "12345678901234567.89");
  EXPECT_THAT(Value(money, "123456789012345678"), HasSubstr("out of range for numeric(19,2)"));
  EXPECT_EQ(Value(TypeId::kInt64, "9007199254740993"), "9007199254740993");
  EXPECT_EQ(Value(TypeId::kInt64, "9007199254740993.0"), "9007199254740993");
  EXPECT_EQ(Value(TypeId::kNumeric, "123456789012345678901234567890"),
            "123456789012345678901234567890");
}

TEST(Columns, IntegersTakeOnlyWholeNumbers) {
  for (const char* json : {"1000", "\"1000\"", "1000.0", "1e3", "\" 1000 \""}) {
    EXPECT_EQ(Value(TypeId::kInt16, json), "1000");
  }
  for (const char* json : {"1.5", "1.00000000000000000000000000000000000000001", "1e-2000", "true",
                           "[1]", "\"NaN\""}) {
    EXPECT_THAT(Value(TypeId::kInt32, json), HasSubstr("is not a valid integer")) << json;
  }
  EXPECT_THAT(Value(TypeId::kInt16, "32768"), HasSubstr("out of range"));
  EXPECT_THAT(Value(TypeId::kInt64, "9223372036854775808"), HasSubstr("out of range"));
}

TEST(Columns, IntegersOfEveryLength) {
  for (std::string digits; digits.size() < 18;) {
    digits += static_cast<char>('9' - (digits.size() % 10));
    EXPECT_EQ(Value(TypeId::kInt64, digits), digits);
    EXPECT_EQ(Value(TypeId::kInt64, "-" + digits), "-" + digits);
    for (const char* tail : {":", "/", "é"}) {
      EXPECT_THAT(Value(TypeId::kInt64, '"' + digits + tail + '"'), HasSubstr("not a valid"));
    }
  }
}

TEST(Columns, GroupedNumbersAreRightOrRefused) {
  const Schema schema = {{"a", TypeId::kFloat64}, {"b", TypeId::kInt64}};
  EXPECT_THAT(RowsOf("a;b\n1.234;1.000\n2,5;7\n", schema), ElementsAre("1234|1000", "2.5|7"));
  EXPECT_THAT(RowsOf("a,b\n\"1,234.5\",\"1,000\"\n", schema), ElementsAre("1234.5|1000"));
  EXPECT_THAT(Read("a;b\n1,234;1\n", schema).rejects, ElementsAre(IsReject(2, "set decimal")));
  EXPECT_THAT(RowsOf("a;b\n1,234;1\n", schema, {{"decimal", ","}}), ElementsAre("1.234|1"));
  EXPECT_THAT(Read("a;b\n1.5;1\n", schema, {{"decimal", ","}}).rejects,
              ElementsAre(IsReject(2, "\"1.5\"")));
  EXPECT_THAT(Read("a,b\n12 kg,1\n", schema).rejects, ElementsAre(IsReject(2, "\"12 kg\"")));
}

TEST(Columns, TextTakesAnyValueButNul) {
  EXPECT_EQ(Value(TypeId::kText, R"("a\n\u00e9\ud83d\ude00")"), "a\né😀");
  EXPECT_EQ(Value(TypeId::kText, "1.50"), "1.50");
  EXPECT_EQ(Value(TypeId::kText, "true"), "true");
  EXPECT_EQ(Value(TypeId::kText, R"({ "b": [1, " "] })"), R"({"b":[1," "]})");
  EXPECT_THAT(Value(TypeId::kText, R"("a\u0000")"), HasSubstr("NUL"));
  Type code = TypeId::kText;
  code.modifier = 2;
  EXPECT_THAT(Value(code, "\"abc\""), HasSubstr("too long"));
}

TEST(Columns, JsonbAndArrays) {
  EXPECT_EQ(Value(TypeId::kJsonb, R"({"b":1.10,"a":[null]})"), R"({"a": [null], "b": 1.10})");
  EXPECT_EQ(Value(TypeId::kJsonb, R"("[\"")"), R"("[\"")");
  EXPECT_EQ(Value(TypeId::kJsonb, "null"), "~");
  EXPECT_EQ(Value(Type::ArrayOf(TypeId::kInt32), R"([1,"2",null,3.0])"), "{1,2,NULL,3}");
  EXPECT_EQ(Value(Type::ArrayOf(TypeId::kText), R"("{a,b}")"), "{a,b}");
  EXPECT_EQ(Value(Type::ArrayOf(TypeId::kText), "[]"), "{}");
  EXPECT_THAT(Value(Type::ArrayOf(TypeId::kInt32), "[[1]]"), HasSubstr("integer[]"));
  EXPECT_THAT(Value(Type::ArrayOf(TypeId::kText), "{}"), HasSubstr("text[]"));
  EXPECT_EQ(Value(TypeId::kInet, "\"10.0.0.1/8\""), "10.0.0.1/8");
}

TEST(Columns, NullsAndNotNull) {
  const Schema schema = {{"a", TypeId::kInt64, true}, {"b", TypeId::kText}};
  const Outcome outcome = Read("a,b\n1,?\nN/A,x\n,y\n?,z\n5,NA\n", schema, {{"null", "?"}});
  EXPECT_THAT(outcome.rows, ElementsAre("1|~", "5|NA"));
  EXPECT_THAT(outcome.rejects, ElementsAre(IsReject(3, "\"a\" is NOT NULL"),
                                           IsReject(4, "NOT NULL"), IsReject(5, "NOT NULL")));
}

TEST(Columns, RestTakesTheOtherFields) {
  const Schema schema = {{"more", TypeId::kJsonb}, {"id", TypeId::kInt64}};
  const Settings rest = {{"rest", "more"}};
  EXPECT_THAT(
      RowsOf(R"({"ID":0,"id":1,"a\"":[1.0],"more":"\n"} {"id":2} {"x":null})", schema, rest),
      ElementsAre(R"({"ID": 0, "a\"": [1.0], "more": "\n"}|1)", "{}|2", R"({"x": null}|~)"));
  EXPECT_THAT(RowsOf("id,a,b\n1,07,\n", schema, rest), ElementsAre(R"({"a": "07", "b": null}|1)"));
  EXPECT_THAT(Read("{}", schema, {{"rest", "id"}}).error, HasSubstr("must name a jsonb column"));
}

}  // namespace
}  // namespace weir
