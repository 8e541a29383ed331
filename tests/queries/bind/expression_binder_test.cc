#include <gtest/gtest.h>

#include <initializer_list>
#include <utility>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;

class Expressions : public testing::Test, public Planning {};

TEST_F(Expressions, Types) {
  for (const auto& [expression, type] : Cases{
           {"2147483647", "integer"},
           {"-2147483648", "integer"},
           {"2147483648", "bigint"},
           {"9223372036854775808", "numeric"},
           {"1e3", "numeric"},
           {"NULL", "text"},
           {"h + h", "smallint"},
           {"h + 1", "integer"},
           {"i + l", "bigint"},
           {"l + n", "numeric"},
           {"r + r", "real"},
           {"r + '1'", "real"},
           {"r + i", "double precision"},
           {"n * r", "double precision"},
           {"i ^ 2", "double precision"},
           {"round(i)", "double precision"},
           {"round(i, 1)", "numeric"},
           {"d + 1", "date"},
           {"d + interval '1 day'", "timestamp"},
           {"tz - d", "interval"},
           {"date_trunc('day', d)", "timestamptz"},
           {"coalesce(i, r)", "real"},
           {"greatest(d, tz, NULL)", "timestamptz"},
           {"nullif(i, l)", "integer"},
           {"nullif(i, 1.5)", "numeric"},
           {"CASE WHEN b THEN '1' ELSE l END", "bigint"},
           {"ARRAY[i, 1.5]", "numeric[]"},
           {"a || l", "bigint[]"},
           {"ta || t", "text[]"},
           {"a || '{1}'", "integer[]"},
           {"i || 'x'", "text"},
           {"j -> 'k'", "jsonb"},
           {"j['k'][0]", "jsonb"},
           {"a[1.5]", "integer"},
           {"a[:2]", "integer[]"},
           {"i::float(24)", "real"},
           {"i::float(25)", "double precision"},
           {"i::dec(5)", "numeric(5,0)"},
           {"t::timestamp(3) with time zone", "timestamptz(3)"},
           {"date(tz)", "date"},
       }) {
    EXPECT_EQ(TypeOf(expression), type) << expression;
  }
}

TEST_F(Expressions, FiltersTakeTheFormsThatAreIndexed) {
  for (const auto& [condition, filter] : Cases{
           {"l > -5 AND (f <= 1.5 AND t != 'x')", "(and (> l -5) (<= f 1.5) (<> t x))"},
           {"l = 9007199254740993", "(= l 9007199254740993)"},
           {"f<-1e300", "(< f -1e+300)"},
           {"tz >= date '2026-01-01' + 1", "(>= tz 2026-01-02 00:00:00+00)"},
           {"b AND i BETWEEN 1 AND 2", "(and b (>= i 1) (<= i 2))"},
           {"i NOT BETWEEN SYMMETRIC 1 AND 2", "(and (or (< i 1) (> i 2)) (or (< i 2) (> i 1)))"},
           {"l IN (1, '2', NULL)", "(=any l {1,2,NULL})"},
           {"l IN (1)", "(= l 1)"},
           {"i NOT IN (1, h, 2)", "(and (<>all i {1,2}) (<> i (integer h)))"},
           {"l = ANY (ARRAY[1, 2])", "(=any l {1,2})"},
           {"i < ALL ('{1}')", "(<all i {1})"},
           {"t = ANY (ta)", "(=any t ta)"},
           {"t LIKE ANY (ARRAY['a%', 'b%'])", "(or (~~ t a%) (~~ t b%))"},
           {"t ^@ ANY ('{a,b}')", "(or (^@ t a) (^@ t b))"},
           {"t::inet << ANY ('{10.0.0.0/8,::/1}')",
            "(or (<< (inet t) 10.0.0.0/8) (<< (inet t) ::/1))"},
           {"t !~ ALL ('{a,b}')", "(and (!~ t a) (!~ t b))"},
           {"t IS NOT NULL", "(not (is null t))"},
           {"i IS NOT DISTINCT FROM 1", "(not (is distinct from i 1))"},
           {"(i, t) IN ((1, 'a'), (2, 'b'))", "(or (and (= i 1) (= t a)) (and (= i 2) (= t b)))"},
           {"i = 1 / 0", "(= i (/ 1 0))"},
       }) {
    EXPECT_EQ(Filter(condition), filter) << condition;
  }
}

TEST_F(Expressions, Values) {
  for (const auto& [expression, value] : Cases{
           {"- -5 - -(2)", "7"},
           {"(-0.0)::float8", "0"},
           {"1.50", "1.50"},
           {"2.5::int", "3"},
           {"'it''s' \n '!'", "it's!"},
           {R"(E'a\'\n' || U&'\00e9' || $x$'$$$x$)", "a'\né'$$"},
           {"'abc'::varchar(2)", "ab"},
           {"1 NOT IN (2, NULL)", "NULL"},
           {"0.1::real IN (0.1, 0.2)", "t"},
           {"0.1::real = 0.1", "f"},
           {"round(2.345::float8, 2)", "2.35"},
           {"round(9007199254740993, 0)", "9007199254740993"},
           {"to_char(0.5, '990.0%')", "   0.5%"},
           {"ARRAY[NULL IS TRUE, NULL IS NOT TRUE, NULL IS FALSE, NULL IS NOT FALSE]", "{f,t,f,t}"},
           {"ARRAY[false IS TRUE, false IS FALSE, false IS UNKNOWN, NULL IS UNKNOWN]", "{f,t,f,t}"},
           {"ARRAY[(1, NULL) IS NULL, (1, NULL) IS NOT NULL, (1, NULL) <> (2, 2)]", "{f,f,t}"},
           {"ARRAY[(1, 2) < (1, 3), (1, 2) <= (1, 2), (2, NULL) < (1, 1), (1, NULL) < (1, 1)]",
            "{t,t,f,NULL}"},
           {"CASE 2 WHEN 1 THEN 'a' WHEN 2.0 THEN 'b' END", "b"},
           {"'a' LIKE ANY (ARRAY[]::text[])", "f"},
           {"'a%' LIKE 'a!%' ESCAPE '!'", "t"},
           {"ARRAY['1', 2.5]::int[]", "{1,3}"},
           {"(ARRAY[1, 2, 3])[2:]", "{2,3}"},
           {R"(('{"a": [5, 6]}'::jsonb)['a'][-1])", "6"},
           {"interval '5' minute", "00:05:00"},
           {"interval '1.9' day", "1 day"},
           {"interval '1 2' day to hour", "1 day 02:00:00"},
           {"interval '1:30' minute to second", "00:01:30"},
           {"interval '1 day 02:30:10' minute", "1 day 02:30:00"},
           {"make_interval(1, secs => 1.5, days => 2)", "1 year 2 days 00:00:01.5"},
       }) {
    EXPECT_EQ(Fold(expression), value) << expression;
  }
}

TEST_F(Expressions, Errors) {
  for (const auto& [condition, refusal] : Cases{
           {"i", "42804 i"},
           {"b AND 1", "42804 1"},
           {"i = 'x'", "22P02 'x'"},
           {"i IN (1, 'x')", "22P02 'x'"},
           {"t ~ '('", "2201B '('"},
           {"t = 1", "42883 ="},
           {"t IN (1, 2)", "42883 IN"},
           {"lenght(t) = 1", "42883 lenght"},
           {"\"not\"(b)", "42883 \"not\""},
           {"'1' + '2' = 3", "42725 +"},
           {"coalesce(i, t) = 1", "42804 t"},
           {"d::int = 1", "42846 d"},
           {"i = ANY (l)", "42804 l"},
           {"i + ANY (a)", "42804 +"},
           {"t[1] = 'a'", "42804 t"},
           {"(i, l) = (1, 2, 3)", "42601 ("},
           {"a = ARRAY[]", "42P18 ARRAY"},
           {"make_interval(1, years => 2) IS NULL", "42883 years"},
       }) {
    EXPECT_EQ(Refusal(std::string("SELECT 1 FROM s WHERE ") + condition), refusal) << condition;
  }
  EXPECT_EQ(ErrorOf("SELECT lenght('a')").hint(), "did you mean \"length\"?");
}

TEST_F(Expressions, HintsSayWhatToWriteInstead) {
  for (const auto& [expression, advice] : Cases{
           {"ifnull(t, '')", "coalesce"},
           {"hour(tz)", "extract"},
           {"frobnicate(t)", "docs/functions.md"},
           {"t << '10.0.0.0/8'", "::inet"},
           {"j->'a' > 1", "->>"},
           {"i LIKE '1%'", "::text"},
           {"i!=-1", "space"},
           {"'a' = ANY (j)", "? 'a'"},
           {"i * 2 AS twice, twice + 1", "given with AS"},
           {"tz::time", "date_trunc"},
       }) {
    const std::string hint = ErrorOf(std::string("SELECT ") + expression + " FROM s").hint();
    EXPECT_NE(hint.find(advice), std::string::npos) << expression << ": " << hint;
  }
}

}  // namespace
}  // namespace weir
