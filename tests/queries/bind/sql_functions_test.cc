#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

class SqlFunctionsTest : public testing::Test, public Planning {};

TEST_F(SqlFunctionsTest, ACallBecomesWhatItsBodyWouldIfWrittenOut) {
  Define("near(x numeric, y numeric) RETURNS bool RETURN x BETWEEN y - 1 AND y + 1");
  Define("tight(x numeric, y numeric) RETURNS bool STRICT RETURN near(x, y)");
  Define("has(text, text) RETURNS bool RETURN $1 ~ $2");
  Define("any_of(text, text[]) RETURNS bool RETURN $1 LIKE ANY ($2)");
  Define("unless(skip bool, test bool) RETURNS bool RETURN skip OR test");
  EXPECT_EQ(Filter("b AND near(n, 100)"), Filter("b AND n BETWEEN 99 AND 101"));
  EXPECT_EQ(Filter("tight(n, 100)"), Filter("n BETWEEN 99 AND 101"));
  EXPECT_EQ(Filter("tight(n, NULL)"), "NULL");
  EXPECT_EQ(Filter("has(t, 'a+b')"), Filter("t ~ 'a+b'"));
  EXPECT_EQ(Filter("any_of(t, '{a%,%b}')"), Filter("t LIKE 'a%' OR t LIKE '%b'"));
  EXPECT_EQ(Filter("unless(false, i = 1 OR b)"), Filter("i = 1 OR b"));
  EXPECT_EQ(Fold("near(3, 4)"), "t");
  EXPECT_EQ(Refusal("SELECT has(t, '(') FROM s"), "2201B has");
  EXPECT_EQ(ErrorOf("SELECT tihgt(1, 2)").hint(), "did you mean \"tight\"?");
}

TEST_F(SqlFunctionsTest, ErrorsArePlacedInsideTheBody) {
  const auto refusal = [&](std::string_view body) {
    return Refusal(fmt::format("CREATE FUNCTION f(x text) RETURNS int LANGUAGE sql {}", body));
  };
  EXPECT_EQ(refusal("RETURN length(y)"), "42703 y");
  EXPECT_EQ(refusal("AS $$ SELECT length(y) $$"), "42703 y");
  EXPECT_EQ(refusal("AS $body$\n SELECT 'é' || $2; $body$"), "42P02 $2");
  EXPECT_EQ(refusal("AS 'SELECT length(''a''''b'' || y)'"), "42703 y");
  EXPECT_EQ(refusal("AS 'SELECT length(''a'') + ''b'''"), "22P02 ''b''");
  EXPECT_EQ(refusal("AS E'SELECT\\ty'"), "42703 E'SELECT\\ty'");
  EXPECT_EQ(refusal("AS $$ SELECT 1 + * 2 $$"), "42601 *");
  EXPECT_EQ(refusal("AS $$ SELECT 1; SELECT 2 $$"), "42601 ;");
  EXPECT_EQ(refusal("AS $$ SELECT x $$"), "42P13 x");
  EXPECT_EQ(refusal("AS ''"), "0A000 ");
  EXPECT_EQ(refusal("RETURN $0"), "42P02 $0");
  EXPECT_EQ(refusal("RETURN $4294967297"), "42P02 $4294967297");
}

TEST_F(SqlFunctionsTest, WhatIsNotSupportedGetsAPlaceAndAHint) {
  for (std::string sql : {
           "CREATE FUNCTION f() RETURNS int LANGUAGE @plpgsql AS 'BEGIN RETURN 1; END'",
           "CREATE FUNCTION f() RETURNS @SETOF int RETURN 1",
           "CREATE FUNCTION f() RETURNS @TABLE (a int) RETURN 1",
           "CREATE FUNCTION f(a int, @OUT b int) RETURN 1",
           "CREATE FUNCTION f(@INOUT a int) RETURN 1",
           "CREATE FUNCTION f(@VARIADIC a int[]) RETURNS int RETURN 1",
           "CREATE FUNCTION f(a int DEFAULT @1) RETURNS int RETURN 1",
           "CREATE FUNCTION f() RETURNS int @SECURITY DEFINER RETURN 1",
           "CREATE FUNCTION f() RETURNS int @BEGIN ATOMIC SELECT 1",
           "CREATE FUNCTION @public.f() RETURNS int RETURN 1",
           "CREATE FUNCTION f() RETURNS int RETURN (SELECT x FROM @u)",
           "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT x FROM @u'",
           "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS '@DELETE FROM u'",
           "CREATE FUNCTION f() RETURNS date RETURN @now()",
           "CREATE FUNCTION f(a int) RETURNS int RETURN @f(a - 1)",
           "DROP FUNCTION f @CASCADE",
           "DROP FUNCTION f(numeric(3, 1), int), @public.g",
       }) {
    const size_t offset = sql.find('@');
    const Error error = ErrorOf(sql.erase(offset, 1));
    EXPECT_EQ(error.code(), sqlstate::kNotSupported) << sql << ": " << error.what();
    EXPECT_EQ(error.place().value().offset, offset) << sql << ": " << error.what();
    EXPECT_NE(error.hint(), "") << sql;
  }
  for (const char* name : {"abs", "date", "sum"}) {
    EXPECT_EQ(Refusal(fmt::format("CREATE FUNCTION {}(uuid) RETURNS int RETURN 1", name)),
              fmt::format("42723 {}", name));
  }
}

TEST_F(SqlFunctionsTest, AChainThatDoublesIsRefused) {
  const auto refusal = [&](std::string_view name, std::string_view step) -> std::string_view {
    Define(fmt::format("{}0(x text) RETURNS text RETURN lower(x)", name));
    for (int i = 0; i < 25; ++i) {
      try {
        Define(fmt::format("{}{}(x text) RETURNS text RETURN {}", name, i + 1,
                           fmt::format(fmt::runtime(step), fmt::format("{}{}", name, i))));
      } catch (const Error& error) {
        return error.code();
      }
    }
    return "accepted";
  };
  EXPECT_EQ(refusal("wide", "{0}(x) || {0}(x)"), sqlstate::kTooComplex);
  EXPECT_EQ(refusal("deep", "{0}({0}(x))"), sqlstate::kTooComplex);
  EXPECT_EQ(ErrorOf("SELECT wide15(repeat('x', 1000000))").code(), sqlstate::kTooComplex);
  EXPECT_EQ(ErrorOf("SELECT " + Repeat("wide1(", 60) + "t" + Repeat(")", 60) + " FROM s").code(),
            sqlstate::kTooComplex);
}

}  // namespace
}  // namespace weir
