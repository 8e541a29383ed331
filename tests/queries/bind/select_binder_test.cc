#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Select : public testing::Test, public Planning {};

TEST_F(Select, NamesColumnsAsPostgresDoes) {
  EXPECT_THAT(Plan("SELECT *, v.*, y AS \"Y\" FROM u v(k)").column_names,
              ElementsAre("k", "y", "k", "y", "Y"));
  EXPECT_THAT(Plan("SELECT i + 1, true, i::text, 1::int, trim(t), a[1], CASE WHEN b THEN 1 END, "
                   "CASE WHEN b THEN 1 ELSE l END, coalesce(i), nullif(i, 1), least(i), ARRAY[i], "
                   "(SELECT 1 AS one), date '2026-01-01' FROM s")
                  .column_names,
              ElementsAre("?column?", "?column?", "i", "int4", "btrim", "a", "case", "l",
                          "coalesce", "nullif", "least", "array", "one", "date"));
  EXPECT_THAT(Plan("VALUES (1, 2)").column_names, ElementsAre("column1", "column2"));
}

TEST_F(Select, ResolvesNames) {
  EXPECT_EQ(Branches("SELECT timestamp, time, value, date, type, name, \"user\", words.order, "
                     "\"Mixed\" FROM words"),
            "words: timestamp time value date type name user order Mixed");
  EXPECT_THAT(ErrorOf("SELECT Mixed FROM words").hint(), HasSubstr("\"Mixed\""));
  EXPECT_EQ(Refusal("SELECT \"X\" FROM u"), "42703 \"X\"");
  EXPECT_EQ(Refusal("SELECT u.z FROM u"), "42703 z");
  EXPECT_EQ(Refusal("SELECT u.x FROM u v"), "42P01 u");
  EXPECT_EQ(Refusal("SELECT x FROM (SELECT x, y AS x FROM u)"), "42702 x");
  EXPECT_EQ(Refusal("SELECT x AS z FROM u WHERE z > 1"), "42703 z");
  EXPECT_EQ(Refusal("SELECT * FROM u v(a, b, c)"), "42P10 u");
  EXPECT_EQ(Refusal("SELECT *"), "42601 *");
  EXPECT_EQ(ErrorOf("TABLE wrods").hint(), "did you mean \"words\"?");
}

TEST_F(Select, AnInferredStreamIgnoresCase) {
  EXPECT_THAT(Plan("SELECT \"tenantId\", TENANTID FROM guessed").column_names,
              ElementsAre("tenantId", "tenantid"));
  EXPECT_EQ(Branches("SELECT \"TenantID\" FROM (SELECT * FROM guessed)"), "guessed: tenantid");
}

TEST_F(Select, InlinesSubqueries) {
  EXPECT_EQ(
      Branches("SELECT k * 2 FROM (SELECT x + 1 FROM u WHERE x > 0 AND x < 9) v(k) WHERE k <> 5"),
      "u: (* (+ x 1) 2) | (and (> x 0) (< x 9) (<> (+ x 1) 5))");
  EXPECT_EQ(Branches("WITH u(k) AS (SELECT x FROM u UNION ALL SELECT i FROM s), "
                     "v AS (SELECT * FROM u WHERE k > 1) SELECT -k FROM v"),
            "u: (- x) | (> x 1); s: (- i) | (> i 1)");
  EXPECT_EQ(Branches("(WITH u AS (SELECT 1) TABLE u) UNION ALL SELECT x FROM u"), ": 1; u: x");
  EXPECT_EQ(Refusal("WITH w AS (SELECT 1), W AS (SELECT 2) TABLE w"), "42712 W");
}

TEST_F(Select, ScalarSubqueries) {
  EXPECT_EQ(Branches("SELECT (SELECT x + 1), (SELECT 1 WHERE u.x > 0) FROM u"),
            "u: (+ x 1) (case (> x 0) 1 NULL)");
  EXPECT_EQ(Fold("1 IS DISTINCT FROM (SELECT 1 WHERE false)"), "t");
  EXPECT_EQ(Fold("substring('abc' FROM (SELECT 2))"), "bc");
  EXPECT_EQ(Refusal("SELECT (SELECT 1, 2)"), "42601 (");
}

TEST_F(Select, UnionsSettleTypesFromTheLeft) {
  EXPECT_EQ(Branches("SELECT x FROM u UNION ALL SELECT '2' UNION ALL SELECT l FROM s"),
            "u: (bigint x); : 2; s: l");
  const SelectPlan plan = Plan("SELECT n, NULL FROM s UNION ALL SELECT 1.234, NULL");
  for (const Branch& branch : plan.branches) {
    EXPECT_EQ(branch.outputs[0]->type, TypeId::kNumeric);
    EXPECT_EQ(branch.outputs[1]->type, TypeId::kText);
  }
  EXPECT_EQ(Refusal("SELECT NULL UNION ALL SELECT NULL UNION ALL SELECT 1"), "42804 1");
  EXPECT_EQ(Refusal("SELECT 'x' UNION ALL SELECT 1"), "22P02 'x'");
  EXPECT_EQ(Refusal("SELECT 1 UNION ALL SELECT 2, 3"), "42601 2");
}

TEST_F(Select, Values) {
  EXPECT_EQ(Branches("SELECT k / 2 FROM (VALUES (NULL), ('4'), (5)) v(k)"), ": NULL; : 2; : 2");
  EXPECT_EQ(Refusal("VALUES (1), (true)"), "42804 true");
  EXPECT_EQ(Refusal("VALUES (1), (2, 3)"), "42601 2");
}

}  // namespace
}  // namespace weir
