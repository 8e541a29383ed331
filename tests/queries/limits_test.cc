#include "core/limits.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

class Limits : public testing::Test, public Planning {
 protected:
  std::string_view CodeOf(const std::string& sql) { return ErrorOf(sql).code(); }
};

TEST_F(Limits, WidthIsNotDepth) {
  const auto filter = [&](const std::string& condition) {
    return Plan("SELECT 1 FROM s WHERE " + condition).branches[0].filter;
  };
  const ExprPtr wide = filter(Repeat("t LIKE '%#%' OR i BETWEEN # AND 5 OR ", 10'000) + "b");
  EXPECT_EQ(wide->arguments.size(), 20'001);
  EXPECT_EQ(wide->depth, 4);
  EXPECT_EQ(filter("l IN (" + Repeat("-#, ", 100'000) + "1)")->nodes, 3);
  EXPECT_EQ(filter("CASE" + Repeat(" WHEN i = # THEN b", 5000) + " END")->arguments.size(), 10'001);
  EXPECT_EQ(
      Plan(Repeat("SELECT # FROM u UNION ALL ", kMaxBranches - 1) + "SELECT 0.5").branches.size(),
      kMaxBranches);
}

TEST_F(Limits, InputsOfAJoin) {
  const auto join = [](size_t inputs) {
    return "SELECT 1 FROM u" + Repeat(" JOIN u u# USING (x)", inputs - 1);
  };
  EXPECT_EQ(Plan(join(kMaxJoinInputs)).branches[0].operation->branches.size(), kMaxJoinInputs);
  EXPECT_EQ(CodeOf(join(kMaxJoinInputs + 1)), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(join(5000)), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf("SELECT 1 FROM u" + Repeat(", u u#", 50'000)), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf("SELECT 1 FROM u WHERE true" + Repeat(" AND EXISTS (TABLE s)", 5000)),
            sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf("SELECT 1 FROM u" + Repeat(", LATERAL (VALUES (x), (1)) v#", 50)),
            sqlstate::kTooComplex);
}

TEST_F(Limits, NestingJustUnderTheLimit) {
  const size_t depth = kMaxExpressionDepth - 5;
  EXPECT_EQ(Fold("0" + Repeat("+1", depth)), std::to_string(depth));
  EXPECT_EQ(TypeOf(Repeat("abs(", depth) + "i" + Repeat(")", depth)), "integer");
  EXPECT_EQ(Branches(Repeat("SELECT x FROM (", depth) + "TABLE u" + Repeat(")", depth)), "u: x");
}

TEST_F(Limits, EveryKindOfChainIsRefusedBeforeItOverflowsTheStack) {
  for (const char* link :
       {"+1", "::int", " IS NULL", " ISNULL", " IN (1)", " COLLATE a", " AT TIME ZONE 'a'",
        " BETWEEN 1 AND 2 IS NULL", " + u.and", " + f(1, 2)", " + CASE WHEN a OR b THEN 1 END",
        " OPERATOR(+) 1", " UNION ALL SELECT 1", " UNION SELECT 1 case"}) {
    EXPECT_EQ(CodeOf("SELECT 1" + Repeat(link, 50'000)), sqlstate::kTooComplex) << link;
  }
  for (const char* opening : {"(", "NOT ", "- ", "ARRAY[", "CASE WHEN ", "(SELECT "}) {
    EXPECT_EQ(CodeOf("SELECT " + Repeat(opening, 50'000)), sqlstate::kTooComplex) << opening;
  }
  EXPECT_EQ(CodeOf("SELECT 1 FROM u" + Repeat(" CROSS JOIN u", 50'000)), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf("SELECT " + Repeat("(", 500) + "1" + Repeat(Repeat("+1", 400) + ")", 500)),
            sqlstate::kTooComplex);
}

TEST_F(Limits, InliningCannotBlowUp) {
  const auto chain = [](std::string_view step) {
    std::string sql = "WITH w0 AS (SELECT x FROM u)";
    for (int i = 0; i < 60; ++i) {
      sql += fmt::format(", w{} AS ({})", i + 1, fmt::format(fmt::runtime(step), i));
    }
    return sql + " TABLE w60";
  };
  EXPECT_EQ(CodeOf(chain("SELECT x + x AS x FROM w{}")), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(chain("TABLE w{0} UNION ALL TABLE w{0}")), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(chain("SELECT x FROM w{} GROUP BY ROLLUP (x)")), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(chain("(TABLE w{0} LIMIT 1) UNION ALL TABLE w{0}")), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(fmt::format("SELECT '{}' FROM (VALUES {}(0))", std::string(1 << 20, 'x'),
                               Repeat("(#), ", 5000))),
            sqlstate::kTooComplex);
}

TEST_F(Limits, Operations) {
  const auto stages = [](size_t count) {
    return Repeat("SELECT DISTINCT x FROM (", count) + "TABLE u" + Repeat(")", count);
  };
  EXPECT_EQ(Plan(stages(kMaxStages)).branches[0].operation->extent.stages, kMaxStages);
  EXPECT_EQ(CodeOf(stages(kMaxStages + 1)), sqlstate::kTooComplex);

  const auto cube = [](size_t keys) {
    return "SELECT count(*) FROM u GROUP BY CUBE (" + Repeat("x + #, ", keys - 1) + "y)";
  };
  EXPECT_EQ(Plan(cube(12)).branches.size(), kMaxGroupingSets);
  EXPECT_EQ(CodeOf(cube(13)), sqlstate::kTooComplex);
  EXPECT_EQ(CodeOf(cube(1000)), sqlstate::kTooComplex);

  EXPECT_EQ(CodeOf("SELECT ARRAY[" + Repeat("sum(x + #), ", kMaxColumns) + "sum(x)] FROM u"),
            sqlstate::kLimitExceeded);
  EXPECT_EQ(CodeOf("SELECT 1 FROM hop((SELECT DISTINCT ts FROM e), ts, '1 s', '1 day')"),
            sqlstate::kTooComplex);
}

TEST_F(Limits, SizesAndNames) {
  const std::string name(kMaxNameBytes, 'n');
  EXPECT_EQ(Plan("SELECT 1 AS \"" + name + "\"").column_names[0], name);
  EXPECT_EQ(CodeOf("SELECT 1 AS " + name + "n"), sqlstate::kNameTooLong);
  EXPECT_EQ(CodeOf("DROP QUERY \"" + Repeat("é", 32) + "\""), sqlstate::kNameTooLong);
  EXPECT_EQ(CodeOf("SELECT 1" + Repeat(", 1", kMaxColumns)), sqlstate::kLimitExceeded);
  EXPECT_EQ(CodeOf("CREATE STREAM x (" + Repeat("c# int, ", kMaxColumns) + "z int)"),
            sqlstate::kLimitExceeded);
  EXPECT_EQ(CodeOf("CREATE SOURCE x FOR u WITH (" + Repeat("k#, ", kMaxOptions) + "z)"),
            sqlstate::kLimitExceeded);
  EXPECT_EQ(CodeOf("SELECT " + std::string(kMaxStatementTokens, ',')), sqlstate::kLimitExceeded);
  EXPECT_EQ(CodeOf("SELECT 1" + std::string(kMaxStatementBytes, ' ')), sqlstate::kLimitExceeded);
}

}  // namespace
}  // namespace weir
