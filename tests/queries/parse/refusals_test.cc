#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::HasSubstr;

class Refusals : public testing::Test, public Planning {};

TEST_F(Refusals, UnsupportedSqlHasAPlaceAndAHint) {
  // Each is refused at the word after the @.
  for (std::string sql : {
           "SELECT x FROM u ORDER BY x @USING <",
           "SELECT x FROM u @FOR UPDATE",
           "SELECT x @INTO v FROM u",
           "WITH @RECURSIVE w AS (SELECT 1) TABLE w",
           "WITH w AS (DELETE FROM @u) SELECT 1",
           "SELECT 1 FROM u @ASOF JOIN s ON true",
           "SELECT 1 FROM u a @asof LEFT JOIN s ON true",
           "SELECT 1 FROM (TABLE u) @ANTI JOIN s ON true",
           "SELECT 1 FROM u JOIN s ON x @IN (SELECT v FROM e)",
           "SELECT 1 FROM u JOIN e ON ts > @now()",
           "SELECT 1 FROM s, e WHERE e.ts > @now() - (s.tz - e.ts)",
           "SELECT 1 FROM s, u JOIN (e LEFT @JOIN unnest(a) ON true) ON true",
           "SELECT 1 FROM u, @LATERAL changes(u) c",
           "SELECT 1 FROM u @TABLESAMPLE system (1)",
           "SELECT 1 FROM @public.u",
           "SELECT 1 FROM changes(u) WITH @ORDINALITY",
           "SELECT 1 FROM @abs(1)",
           "SELECT 1 FROM @ROWS FROM (changes(u), changes(s))",
           "SELECT @corr(x, x) FROM u",
           "SELECT @count(DISTINCT x) OVER () FROM u",
           "SELECT @array_agg(x ORDER BY y) OVER () FROM u",
           "SELECT sum(x) OVER @(ORDER BY x GROUPS 1 PRECEDING) FROM u",
           "SELECT sum(x) OVER @(ORDER BY x ROWS 1 PRECEDING EXCLUDE TIES) FROM u",
           "SELECT sum(x) OVER (ORDER BY y RANGE @'a' PRECEDING) FROM u",
           "SELECT 1 FROM @session((SELECT DISTINCT ts FROM e), ts, '1 s')",
           "SELECT @(SELECT count(x)) FROM u",
           "SELECT (SELECT @count(*) FROM e WHERE v > x) FROM u",
           "SELECT @EXISTS (SELECT FROM e WHERE EXISTS (SELECT FROM s WHERE i = x)) FROM u",
           "SELECT @EXISTS (SELECT FROM e LEFT JOIN s ON i = x) FROM u",
           "SELECT @ARRAY(SELECT x FROM u)",
           "SELECT 1 FROM e WHERE ts < @now()",
           "SELECT 1 FROM e WHERE other > @now() - interval '1 s'",
           "SELECT 1 FROM e WHERE ts > @now() - interval '1 s' OR v > 1",
           "SELECT 1 FROM e WHERE ts + interval '1 month' > @now()",
           "SELECT 1 FROM e WHERE ts BETWEEN @now() - interval '1 s' AND now()",
           "SELECT 1 FROM e WHERE (SELECT true WHERE ts > @now())",
           "SELECT 1 FROM (SELECT DISTINCT ts FROM e) WHERE ts > @now()",
           "SELECT 1 FROM e HAVING max(ts) > @current_timestamp",
           "SELECT @now()",
           "SELECT @current_date",
           "SELECT @random()",
           "SELECT coalesce(@unnest(a), 0) FROM s",
           "SELECT @jsonb_each(j) FROM s",
           "SELECT concat(@VARIADIC ta) FROM s",
           "SELECT abs(@x => 1)",
           "SELECT y @COLLATE \"C\" FROM u",
           "SELECT @$1",
           "SELECT @b'1'",
           "SELECT @(1, 2)",
           "SELECT @ARRAY[ARRAY[1]]",
           "SELECT a[1][@2] FROM s",
           "SELECT (@j).k FROM s",
           "SELECT @(SELECT x FROM u)",
           "SELECT @xmlelement(name a)",
           "SELECT 'a'::@char(2)",
           "SELECT '1:00'::@time",
           "SELECT t::@interval day FROM s",
           "CREATE STREAM x (a int @PRIMARY KEY)",
           "CREATE STREAM x (a int @DEFAULT 1)",
           "CREATE STREAM x (a int @CHECK (a > 0))",
           "CREATE STREAM x (a int, @UNIQUE (a))",
           "CREATE STREAM x (a int @REFERENCES u)",
           "CREATE STREAM x (a @int[][])",
           "CREATE STREAM x (@LIKE u)",
           "CREATE @SINK x WITH (connector = 'kafka')",
           "CREATE OR REPLACE @VIEW v AS SELECT 1",
           "DROP @VIEW u",
           "@ALTER QUERY q PAUSE",
           "@SUBSCRIBE q",
           "@COPY u FROM STDIN",
           "@ESTIMATE SELECT 1",
           "EXPLAIN @ANALYZE SELECT 1",
       }) {
    const size_t offset = sql.find('@');
    const Error error = ErrorOf(sql.erase(offset, 1));
    EXPECT_EQ(error.code(), sqlstate::kNotSupported) << sql << ": " << error.what();
    EXPECT_EQ(error.place().value().offset, offset) << sql << ": " << error.what();
    EXPECT_NE(error.hint(), "") << sql;
  }
}

TEST_F(Refusals, AReservedWordGetsAHintToQuoteIt) {
  for (const char* sql : {"SELECT user FROM words", "SELECT 1 FROM words WHERE user = 'a'",
                          "CREATE STREAM x (user text)"}) {
    EXPECT_THAT(ErrorOf(sql).hint(), HasSubstr("\"user\"")) << sql;
  }
  for (const char* sql : {"SELECT order FROM words", "SELECT value, order, time FROM words",
                          "SELECT 1 FROM words WHERE order > 1", "SELECT 1 FROM order"}) {
    EXPECT_THAT(ErrorOf(sql).hint(), HasSubstr("\"order\"")) << sql;
  }
  EXPECT_THAT(ErrorOf("SELECT from, to FROM u").hint(), HasSubstr("\"from\""));
  for (const char* sql : {"SELECT x, FROM u", "SELECT x FROM WHERE x", "SELECT x FROM u WHERE",
                          "SELECT x FROM u WHERE x = 1 AND", "SELECT x y z FROM u"}) {
    EXPECT_EQ(ErrorOf(sql).hint(), "") << sql;
  }
}

TEST_F(Refusals, OtherDialectsGetAHint) {
  for (const auto& [sql, hint] : {
           std::pair("SELECT k, count(*) FROM e GROUP BY ALL", "list the keys"),
           std::pair("TABLE e QUALIFY rank() OVER () = 1", "subquery"),
           std::pair("SELECT * FROM e QUALIFY rank() OVER () = 1", "subquery"),
           std::pair("SELECT * FROM TABLE(tumble(TABLE e, DESCRIPTOR(ts), '1 s'))", "FROM tumble"),
           std::pair("SELECT count(*) FROM e GROUP BY tumble(ts, '1 s')", "FROM tumble"),
           std::pair("SELECT last(v) FROM e", "arg_max"),
       }) {
    EXPECT_THAT(ErrorOf(sql).hint(), HasSubstr(hint)) << sql;
  }
}

TEST_F(Refusals, MalformedText) {
  EXPECT_EQ(Refusal("SELECT 'éééé' /* é */ x y FROM u"), "42601 y");
  EXPECT_EQ(Refusal("SELECT 'open"), "42601 'open");
  EXPECT_EQ(Refusal("SELECT 1 /* open"), "42601 /* open");
  EXPECT_EQ(Refusal("SELECT 12abc"), "42601 12abc");
  EXPECT_EQ(Refusal("SELECT \"\""), "42601 \"\"");
  EXPECT_EQ(Refusal("SELECT 1; SELECT 2"), "42601 ;");
  EXPECT_EQ(Refusal("SELECT 1)"), "42601 )");
  EXPECT_EQ(Refusal(""), "42601 ");
  EXPECT_EQ(Refusal("SELECT 'a\xff'"), "22021 \xff");
  EXPECT_EQ(ErrorOf(std::string("SELECT 1\0, 2", 12)).code(), sqlstate::kInvalidEncoding);
  for (const char* sql : {R"(SELECT 1, E'\xff')", R"(SELECT 1, E'\0')", R"(SELECT 1, U&'\d800')"}) {
    EXPECT_EQ(ErrorOf(sql).code(), sqlstate::kSyntax) << sql;
  }
}

}  // namespace
}  // namespace weir
