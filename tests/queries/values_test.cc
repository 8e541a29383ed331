// Casts, limits and printing, through SQL. The oracle test covers what PostgreSQL can judge.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/expressions/print.h"
#include "tests/support/sql_table.h"

namespace weir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string Result(std::string_view sql) {
  SqlTable table;
  const ExprPtr expr = table.Plan(sql);
  return Show(table.Evaluate(*expr), 0);
}

TEST(Casts, RoundAsTheirSourceTypeDoes) {
  EXPECT_EQ(Result("2.5::integer"), "3");
  EXPECT_EQ(Result("2.5::float8::integer"), "2");
  EXPECT_EQ(Result("(0.1::float8 + 0.2::float8)::numeric"), "0.3");
  EXPECT_EQ(Result("9223372036854775807::float8::bigint"), "error: number out of range");
}

TEST(Casts, EnforceModifiersElementByElement) {
  EXPECT_EQ(Result("'abc'::varchar(2)"), "ab");
  EXPECT_EQ(Result("ARRAY[1.25, NULL]::numeric(2,1)[]"), "{1.3,NULL}");
  EXPECT_EQ(Result("ARRAY['1', 'x']::text[]::integer[]"), "error: invalid input syntax");
}

TEST(Casts, RefuseABadLiteralAtOnce) {
  EXPECT_THAT([] { Result("1 + 'one'"); }, ThrowsMessage<Error>(HasSubstr("\"one\" as integer")));
  EXPECT_THAT([] { Result("'a' ~ '(a)\\1'"); }, ThrowsMessage<Error>(HasSubstr("back-references")));
}

TEST(Functions, RefuseAResultOverTheSizeLimit) {
  for (const char* sql : {"repeat('ab', 2147483647)", "lpad('', 2147483647, 'é')",
                          "repeat('a', 9000000) || repeat('b', 9000000)",
                          "replace(repeat('a', 5000), 'a', repeat('b', 5000))",
                          "regexp_replace(repeat('a', 5000), '', repeat('b', 5000), 'g')",
                          "format('%2000000000s', 1)"}) {
    EXPECT_EQ(Result(sql), "error: value is over the size limit") << sql;
  }
}

TEST(Print, UsesOnlyTheParenthesesThatAreNeeded) {
  const Schema schema = {{"a", TypeId::kInt32}, {"s", TypeId::kText}, {"Odd \"x", TypeId::kBool}};
  SqlTable table(schema, {});
  for (const char* sql : {"(a + 1) * a - (a - 2) > -a", "a = 1 AND (s LIKE 'it''s%' OR NOT a < 2)",
                          "lower(s) ~ '^x' AND s IS NOT NULL", "(a + 1)::numeric::text || s",
                          "CASE WHEN a > 0 THEN coalesce(s, 'x') END", "a = ANY (ARRAY[a, 1])",
                          "(a > 1) = \"Odd \"\"x\"", "a IS DISTINCT FROM -1"}) {
    EXPECT_EQ(ToSql(*table.Plan(sql), schema), sql);
  }
}

TEST(Print, WritesParametersByValueOrByNumber) {
  const ExprPtr parameter = MakeParameter(0, TypeId::kText);
  const Datum value = Datum::Of(Text("x"));
  EXPECT_EQ(ToSql(*parameter, {}), "$1");
  EXPECT_EQ(ToSql(*parameter, {}, {&value, 1}), "'x'");
}

}  // namespace
}  // namespace weir
