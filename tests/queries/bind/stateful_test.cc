// Which operations a SELECT becomes. The corpus tests what they give.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Stateful : public testing::Test, public Planning {
 protected:
  // The clock of each column, or "changes".
  std::string TraitsOf(std::string_view select) {
    const Traits traits = Plan(select).traits;
    std::vector<std::string> words(traits.changes ? 1 : 0, "changes");
    for (const ClockPtr& clock : traits.clocks) words.push_back(Outline(clock));
    return fmt::format("{}", fmt::join(words, " "));
  }
};

TEST_F(Stateful, WindowsFuseWithGroupBy) {
  EXPECT_EQ(
      Branches("SELECT window_end, count(*), avg(v) FROM hop(e, ts, '4 s', '20 s') WHERE k = 'a' "
               "GROUP BY window_start, window_end HAVING avg(v) > 6 AND count(1) > 1"),
      "WindowGroups(keys0 at0 count() avg(1))[e: ts v | (= k a)]: window_end count(*) avg(v) | "
      "(and (> avg(v) 6) (> count(*) 1))");
  EXPECT_EQ(
      Branches(
          "SELECT window_start, window_end, sum(v + 1), max(v + 1) FROM tumble(e, ts, '1 day') t "
          "GROUP BY 1, t.k"),
      "WindowGroups(keys1 at1 sum(2) max(2))[e: k ts (+ v 1)]: window_start window_end sum(v + 1) "
      "max(v + 1)");
  EXPECT_EQ(
      Branches(
          "SELECT count(*) FROM session(e, ts, '1 min', k) WHERE k <> 'a' GROUP BY k, window_end"),
      "SessionGroups(keys1 at1 count())[e: k ts | (<> k a)]: count(*)");
}

TEST_F(Stateful, OtherWindowsHoldRows) {
  EXPECT_EQ(Branches("SELECT v FROM tumble(e, ts, '1 min') WHERE k = 'a' AND window_end > ts"),
            "WindowRows(keys0 at0)[e: ts v | (= k a)]: v | (> window_end ts)");
  EXPECT_THAT(
      Branches("SELECT max(window_end - ts) FROM tumble(e, ts, '1 min') GROUP BY window_end"),
      StartsWith("InstantGroups(keys1 at1 max(2))[WindowRows"));
  EXPECT_EQ(
      Branches(
          "SELECT count(*) FROM session(e, ts, '1 min', k) WHERE v > 1 GROUP BY k, window_end"),
      "InstantGroups(keys1 at1 count())[SessionRows(keys1 at1)[e: k ts v]: k window_end | (> v "
      "1)]: count(*)");
}

TEST_F(Stateful, ClocksCarryThrough) {
  EXPECT_EQ(
      TraitsOf("SELECT ts, ts::timestamp, ts::date, ts::timestamptz(0), other FROM (TABLE e)"),
      "e e - - -");
  EXPECT_EQ(TraitsOf("SELECT ts FROM e UNION ALL SELECT other FROM e"), "");
  EXPECT_EQ(TraitsOf("SELECT ts FROM e UNION ALL SELECT window_end FROM session(e, ts, '1 s')"),
            "least(e,past(e))");
  EXPECT_EQ(TraitsOf("SELECT ts, window_start, window_end FROM tumble(e, ts, '1 s')"),
            "- start(e) end(e)");
  EXPECT_EQ(TraitsOf("SELECT window_end FROM tumble(s, d, '1 day')"), "end(finish)");
  EXPECT_EQ(TraitsOf("SELECT window_end FROM tumble(e, ts, '1 s') GROUP BY 1, CUBE (k, v)"),
            "end(e)");
  EXPECT_EQ(TraitsOf("SELECT window_end FROM tumble(e, ts, '1 s') GROUP BY ROLLUP (1)"), "changes");
  EXPECT_EQ(TraitsOf("SELECT window_end FROM tumble((SELECT window_start FROM tumble(e, ts, '1 "
                     "s')), window_start, '1 h')"),
            "end(start(e))");
  EXPECT_EQ(TraitsOf("SELECT DISTINCT window_start, window_end FROM tumble(e, ts, '1 s')"),
            "start(e) end(e)");
  EXPECT_EQ(TraitsOf("SELECT ts, lag(v) OVER (ORDER BY ts) FROM e"), "e -");
  EXPECT_EQ(TraitsOf("SELECT ts, lead(v) OVER (ORDER BY ts) FROM e"), "");
  EXPECT_EQ(TraitsOf("SELECT * FROM changes((SELECT DISTINCT ts FROM e))"), "- - arrival");
}

TEST_F(Stateful, AHiddenColumnHasOnlyItsName) {
  EXPECT_THAT(Plan("SELECT *, _hidden FROM tumble(e, ts, '1 s') t(a, b, c, d, e, f)").column_names,
              ElementsAre("a", "b", "c", "d", "e", "f", "window_end", "_hidden"));
  EXPECT_EQ(Refusal("SELECT _hidden FROM (TABLE e)"), "42703 _hidden");
}

TEST_F(Stateful, GroupingSets) {
  EXPECT_EQ(Branches("SELECT k, v % 2, grouping(k, v % 2) FROM e GROUP BY ROLLUP (k, v % 2)"),
            "Groups(keys2)[e: k (% v 2)]: k v % 2 0; Groups(keys1)[e: k]: k NULL 1; "
            "Groups(keys0)[e:]: NULL NULL 3");
  EXPECT_EQ(Plan("SELECT 1 FROM e GROUP BY CUBE (k, (v, w)), GROUPING SETS (ts, ROLLUP (k))")
                .branches.size(),
            12);
  EXPECT_EQ(Plan("SELECT 1 FROM e GROUP BY DISTINCT ROLLUP (k, v), ROLLUP (k, w)").branches.size(),
            5);
}

TEST_F(Stateful, FilterGuardsArgumentsThatCanFail) {
  EXPECT_THAT(
      Branches("SELECT sum(r) FILTER (WHERE w > 0), sum(v) FILTER (WHERE w > 0) FROM (SELECT *, v "
               "/ w r FROM e)"),
      StartsWith("Groups(keys0 sum(0 if1) sum(2 if1))[e: (case (> w 0) (/ v w) NULL) (> w 0) v]"));
}

TEST_F(Stateful, ABoundOnARankKeepsOnlyTopRows) {
  const auto bounded = [&](std::string_view condition) {
    return Branches(
        fmt::format("SELECT v FROM (SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k "
                    "ORDER BY ts DESC) r FROM e)) WHERE {}",
                    condition));
  };
  EXPECT_EQ(bounded("r = 1 AND v > 0"), "Top(keys1 by1- 1..1)[e: k ts v]: v | (> v 0)");
  EXPECT_THAT(bounded("3 > r"), HasSubstr(" 1..2)"));
  EXPECT_THAT(bounded("r BETWEEN 2 AND 4"), HasSubstr(" 2..4)"));
  EXPECT_THAT(bounded("r < 9 AND 2 < r AND r <> v"), HasSubstr(" 3..8 numbered)"));
  EXPECT_THAT(bounded("r < -1"), HasSubstr(" 1..0)"));
  EXPECT_THAT(bounded("r > 1"), StartsWith("OnClose"));
  EXPECT_THAT(bounded("r = 1 OR v > 0"), StartsWith("OnClose"));
  EXPECT_THAT(
      Branches("SELECT * FROM (SELECT rank() OVER (PARTITION BY window_end ORDER BY count(*)) r "
               "FROM tumble(e, ts, '1 min') GROUP BY window_end, k) WHERE r <= 2"),
      StartsWith("TopRank(keys1 at0 by1 1..2 numbered)[WindowGroups"));
}

TEST_F(Stateful, TwoReadersOfARowNumberBreakTiesAlike) {
  EXPECT_EQ(Branches("WITH t AS (SELECT k, w, row_number() OVER (ORDER BY x) r FROM (SELECT v x, "
                     "k, w FROM e)) "
                     "SELECT w FROM t WHERE r = 1 UNION ALL SELECT length(k) FROM t WHERE r > 1"),
            "Top(keys0 by0 by0 by1 by2 1..1)[e: v k w]: w; "
            "OnClose(keys0 by0 by0 by1 by2 calls1)[e: v k w]: (length k) | (> row_number 1)");
}

TEST_F(Stateful, OverChoosesHowToWait) {
  const auto mode = [&](std::string_view call) {
    const std::string plan = Branches(fmt::format("SELECT {} FROM e", call));
    return plan.substr(0, plan.find('('));
  };
  EXPECT_EQ(mode("lead(v) OVER (PARTITION BY k ORDER BY ts)"), "InTime");
  EXPECT_EQ(mode("lag(v) OVER (ORDER BY ts DESC)"), "OnClose");
  EXPECT_EQ(mode("lag(v) OVER (ORDER BY ts NULLS FIRST)"), "OnClose");
  EXPECT_EQ(mode("ntile(2) OVER (ORDER BY ts)"), "OnClose");
  EXPECT_EQ(mode("sum(v) OVER (ORDER BY ts ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)"),
            "OnClose");
  EXPECT_EQ(mode("sum(count(*)) OVER ()"), "Changing");
  // The call that loses the clock comes last.
  const SelectPlan plan =
      Plan("SELECT lead(v) OVER (ORDER BY ts), lag(v) OVER (PARTITION BY k ORDER BY ts) FROM e");
  EXPECT_EQ(Outline(plan.branches[0].operation->clock), "e");
}

TEST_F(Stateful, OrderIsObeyedWhereItShows) {
  EXPECT_EQ(Branches("SELECT sum(v) FROM (SELECT * FROM e ORDER BY w)"),
            "Groups(keys0 sum(0))[e: v]: sum(v)");
  EXPECT_THAT(Branches("SELECT array_agg(v) FROM (SELECT v FROM e ORDER BY w DESC)"),
              HasSubstr("array_agg(0 by1-)"));
  EXPECT_EQ(Branches("SELECT * FROM (SELECT v FROM e ORDER BY w) LIMIT 2"),
            "Top(keys0 by0 1..2)[e: w v]: v w");
  EXPECT_EQ(Branches("SELECT v FROM e ORDER BY ts"), "InTime(keys0 at0 by0 calls0)[e: ts v]: v");
  EXPECT_EQ(Branches("SELECT other FROM e ORDER BY 1"),
            "OnClose(keys0 by0 calls0)[e: other]: other");

  EXPECT_THAT(Plan("SELECT k, count(*) FROM e GROUP BY k ORDER BY count(*) DESC").order,
              ElementsAre(SortKey{1, true, true}));
  EXPECT_THAT(Plan("SELECT v, window_end FROM tumble(e, ts, '1 s')").order,
              ElementsAre(SortKey{1}));
  EXPECT_THAT(Plan("SELECT ts FROM e ORDER BY v").order, IsEmpty());
  EXPECT_THAT(Plan("SELECT ts FROM e").order, IsEmpty());
}

TEST_F(Stateful, NowBoundsEventTime) {
  for (const char* test :
       {"ts > now() - interval '5 min'", "now() + interval '-5 min' < ts",
        "interval '2 min' + ts > current_timestamp - interval '3 min'", "now() - ts < '5 min'"}) {
    EXPECT_EQ(Branches(fmt::format("SELECT k FROM e WHERE {} AND v > 1", test)),
              "Expiry(keys0 at0 < 00:05:00)[e: ts k | (> v 1)]: k");
  }
  EXPECT_THAT(Branches("SELECT k FROM e WHERE ts >= now()"), HasSubstr("<= 00:00:00"));
}

TEST_F(Stateful, OnlyAChangeLogKeepsColumnsThatNothingReads) {
  EXPECT_EQ(Branches("SELECT k FROM (SELECT k, array_agg(v) FROM e GROUP BY k)"),
            "Groups(keys1)[e: k]: k");
  EXPECT_EQ(Branches("SELECT k FROM changes((SELECT k, sum(v) FROM e GROUP BY k))"),
            "ChangeLog(keys0)[Groups(keys1 sum(1))[e: k v]: k sum(v)]: k");
  EXPECT_EQ(Branches("WITH t AS (TABLE e LIMIT 1) SELECT v FROM t UNION ALL SELECT w FROM t"),
            "Top(keys0 1..1)[e: v w]: v; Top(keys0 1..1)[e: v w]: w");
}

TEST_F(Stateful, Mistakes) {
  // The code, and then a statement that fails at the word after the @.
  for (const std::string_view line : {
           "42803 SELECT k, 1 + @v FROM e GROUP BY k",
           "42803 SELECT (v + 1) * @v FROM e GROUP BY v + 1",
           "42803 SELECT @* FROM e GROUP BY k",
           "42803 SELECT count(*) FROM e ORDER BY @v",
           "42803 SELECT 1 FROM e HAVING @v > 1",
           "42803 SELECT sum(@v) OVER () FROM e GROUP BY k",
           "42803 SELECT @window_end FROM session(e, ts, '1 s') GROUP BY window_start",
           "42803 SELECT 1 FROM e WHERE @sum(v) > 1",
           "42803 SELECT sum(@sum(v)) FROM e",
           "42803 SELECT @sum(v) FROM e GROUP BY 1",
           "42803 SELECT grouping(@v) FROM e GROUP BY k",
           "42803 CREATE FUNCTION f(x int) RETURNS int RETURN @max(x)",
           "42P10 SELECT k FROM e GROUP BY @2",
           "42P10 SELECT DISTINCT k FROM e ORDER BY @v",
           "42P10 SELECT DISTINCT ON (@k) v FROM e ORDER BY v",
           "42P10 SELECT array_agg(DISTINCT v ORDER BY @w) FROM e",
           "42P10 SELECT k FROM e LIMIT @v",
           "42P10 SELECT lag(v, @w) OVER () FROM e",
           "42P10 SELECT percentile_disc(@v) WITHIN GROUP (ORDER BY v) FROM e",
           "42601 SELECT k FROM e ORDER BY @'k'",
           "42601 SELECT k FROM tumble(@'e', ts, '1 s')",
           "42702 SELECT v x, w x FROM e ORDER BY @x",
           "42P20 SELECT 1 FROM e WHERE @rank() OVER () = 1",
           "42P20 SELECT sum(@rank() OVER ()) OVER () FROM e",
           "42P20 SELECT rank() OVER @(a ORDER BY v) FROM e WINDOW a AS (ORDER BY w)",
           "42P20 SELECT 1 FROM e WINDOW a AS (), a AS @()",
           "42P20 SELECT sum(v) OVER (RANGE @1 PRECEDING) FROM e",
           "42704 SELECT rank() OVER @a FROM e",
           "42809 SELECT @rank() FROM e",
           "42809 SELECT @abs(v) OVER () FROM e",
           "42809 SELECT @abs(DISTINCT v) FROM e",
           "42809 SELECT @count() FROM e",
           "42809 SELECT @percentile_cont(v, 0.5) FROM e",
           "42809 SELECT @sum(v) WITHIN GROUP (ORDER BY v) FROM e",
           "42883 SELECT @sum(k) FROM e",
           "42883 SELECT 1 FROM @hop(e, ts, '1 s')",
           "42804 SELECT 1 FROM tumble(e, @k, '1 s')",
           "42804 SELECT 1 FROM tumble(e, ts, @60)",
           "42723 CREATE FUNCTION @lag(x int) RETURNS int RETURN x",
           "22023 SELECT 1 FROM @tumble(e, ts, '1 day', 'Mars/Olympus')",
           "22023 SELECT 1 FROM session(e, ts, @'1 month')",
           "22023 SELECT ntile(@0) OVER () FROM e",
           "22013 SELECT sum(v) OVER (ORDER BY ts RANGE @'-1 s' PRECEDING) FROM e",
           "22004 SELECT sum(v) OVER (ROWS @NULL PRECEDING) FROM e",
           "2201W SELECT k FROM e LIMIT -@1",
           "2201X SELECT k FROM e OFFSET -@1",
       }) {
    std::string sql(line.substr(6));
    const size_t offset = sql.find('@');
    const Error error = ErrorOf(sql.erase(offset, 1));
    EXPECT_EQ(error.code(), line.substr(0, 5)) << sql << ": " << error.what();
    EXPECT_EQ(error.place().value().offset, offset) << sql << ": " << error.what();
  }
}

}  // namespace
}  // namespace weir
