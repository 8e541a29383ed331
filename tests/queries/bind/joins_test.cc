// Which operations a join becomes. The corpus tests what they give.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Joins : public testing::Test, public Planning {
 protected:
  // The last operator of a plan, with its settings.
  std::string Last(std::string_view select) {
    const std::string text = Branches(select);
    return text.substr(0, text.find('['));
  }
  std::string JoinOn(std::string_view condition) {
    return Last(fmt::format("SELECT 1 FROM e a JOIN e b ON {}", condition));
  }
};

TEST_F(Joins, EachTermGoesAsEarlyAsItCan) {
  EXPECT_EQ(Branches("SELECT a.w FROM e a JOIN e b ON a.k = b.k AND b.w > 1 "
                     "WHERE a.k = 'x' AND b.v > a.v"),
            "Join(keys1)[e: k v w | (= k x); 1>e: k v | (and (> w 1) (= k x))]: w_1 | (> v_2 v_1)");
}

TEST_F(Joins, ClassesThatEveryInputHasAreTheKeys) {
  EXPECT_EQ(Branches("SELECT 1 FROM u, s, e WHERE x = i AND i = v AND t = k"),
            "Join(keys1 1.1=2.1)[u: x; 1>s: i t; 2>e: v k]: 1");
  EXPECT_EQ(Branches("SELECT 1 FROM u JOIN s ON x = l"), "Join(keys1)[u: (bigint x); 1>s: l]: 1");
  EXPECT_EQ(Branches("SELECT 1 FROM u JOIN e ON x = v AND x = w"),
            "Join(keys1)[u: x; 1>e: v | (= v w)]: 1");
}

TEST_F(Joins, TimeBounds) {
  EXPECT_EQ(JoinOn("b.ts > a.ts AND b.ts <= a.ts + '5 s'"), "Join(keys0 1e-06<=1.0-0.0<=5)");
  EXPECT_EQ(JoinOn("a.ts - b.ts BETWEEN '-1 s' AND '2 s'"), "Join(keys0 -2<=1.0-0.0<=1)");
  EXPECT_EQ(JoinOn("a.ts = b.ts"), "Join(keys1 0<=1.0-0.0<=0)");
  EXPECT_EQ(JoinOn("b.ts = a.ts + interval '1 month'"), "Join(keys1 2419200<=1.0-0.1<=2678400)");
  EXPECT_EQ(JoinOn("b.ts > a.ts"), "Join(keys0)");
  EXPECT_EQ(JoinOn("b.ts BETWEEN a.other AND a.other + '1 s'"), "Join(keys0)");
  EXPECT_EQ(JoinOn("b.ts BETWEEN a.ts AND a.ts + '100000 years'"), "Join(keys0)");
}

TEST_F(Joins, InputsThatAreLinkedInTimeAreJoinedFirst) {
  EXPECT_THAT(Branches("SELECT 1 FROM u, e a, e b WHERE x = a.v AND x = b.v AND a.ts = b.ts"),
              HasSubstr("1>Join(keys2 0<=1.1-0.1<=0)[e: v ts; 1>e: v ts]"));
}

TEST_F(Joins, TimesComeOutBehindTheirClocks) {
  const Traits traits =
      Plan("SELECT a.ts, b.ts FROM e a JOIN e b ON b.ts BETWEEN a.ts AND a.ts + '5 s'").traits;
  EXPECT_EQ(Outline(traits.clocks[0]), "behind(e)");
  EXPECT_EQ(traits.clocks[0]->micros, 5'000'000);
  EXPECT_EQ(Outline(traits.clocks[1]), "e");
}

TEST_F(Joins, GroupsOfAWindowJoinCloseUnlessTheWindowMayBeNull) {
  const auto changes = [&](std::string_view join, std::string_view key) {
    return Plan(fmt::format(
                    "SELECT count(*) FROM tumble(e, ts, '1 day', 'Europe/Oslo') a {} "
                    "tumble(e, ts, '1 day', 'Europe/Oslo') b USING (window_start) GROUP BY {}",
                    join, key))
        .traits.changes;
  };
  EXPECT_FALSE(changes("JOIN", "b.window_end"));
  EXPECT_FALSE(changes("LEFT JOIN", "a.window_start"));
  EXPECT_TRUE(changes("LEFT JOIN", "b.window_end"));
  EXPECT_TRUE(changes("FULL JOIN", "a.window_end"));
}

TEST_F(Joins, OuterJoinsPushOnlyWhatIsSafe) {
  EXPECT_EQ(
      Branches("SELECT y FROM e RIGHT JOIN u ON x = v AND w > 1 AND x > 2 "
               "WHERE y <> '' AND k IS NULL"),
      "Outer(keys1 left on (> #0 2))[u: x y | (<> y ); 1>e: v k | (> w 1)]: y_1 | (is null k_2)");
  EXPECT_EQ(Last("SELECT 1 FROM u LEFT JOIN e ON x = v WHERE lower(k) = y OR w > 1"),
            "Join(keys1)");
  EXPECT_EQ(Last("SELECT 1 FROM u LEFT JOIN e ON x = v WHERE coalesce(w, 2) > 1"),
            "Outer(keys1 left)");
  EXPECT_THAT(Branches("SELECT 1 FROM u FULL JOIN e ON x = v WHERE w > 1"),
              StartsWith("Outer(keys1 left)[e: v | (> w 1)"));
}

TEST_F(Joins, Subqueries) {
  EXPECT_EQ(Branches("SELECT y FROM u WHERE x IN (SELECT DISTINCT v FROM e)"),
            "Outer(keys1 semi)[u: x y; 1>e: v]: y");
  EXPECT_THAT(Last("SELECT k FROM e a WHERE NOT EXISTS (SELECT FROM e WHERE k = a.k "
                   "AND ts BETWEEN a.ts AND a.ts + '5 s')"),
              StartsWith("Outer(keys1 anti 0<=1.1-0.1<=5 on"));
  EXPECT_EQ(Last("SELECT 1 FROM u WHERE x > 1 OR x IN (SELECT v FROM e)"), "Outer(keys1 mark)");
  EXPECT_EQ(Last("SELECT 1 FROM u WHERE x NOT IN (SELECT v FROM e)"), "Outer(keys1 anti)");
  EXPECT_EQ(Last("SELECT k FROM e WHERE v = (SELECT max(v) FROM e)"), "Join(keys1)");
}

TEST_F(Joins, StreamsLookUpTables) {
  EXPECT_EQ(Branches("SELECT name FROM dim JOIN u ON x = id WHERE cap > 1"),
            "Lookup(keys0 inner dim{1} on (and (= #0 #1) (> #3 1)))[u: x]: name");
  EXPECT_THAT(Last("SELECT (SELECT name FROM dim WHERE id = x) FROM u"),
              StartsWith("Lookup(keys0 left"));
  EXPECT_THAT(Last("SELECT 1 FROM dim LEFT JOIN u ON x = id"), StartsWith("Outer"));
  EXPECT_THAT(Last("SELECT 1 FROM dim JOIN (SELECT DISTINCT x FROM u) ON x = id"),
              StartsWith("Join"));
}

TEST_F(Joins, WindowsAndNowWaitForJoinsWithNoState) {
  const std::string windows = Branches(
      "SELECT count(*) FROM tumble(e, ts, '1 s') JOIN dim ON v = id GROUP BY window_end, name");
  EXPECT_THAT(windows, StartsWith("WindowGroups"));
  EXPECT_THAT(windows, Not(HasSubstr("WindowRows")));
  const std::string recent =
      Branches("SELECT name FROM e LEFT JOIN dim ON v = id WHERE ts > now() - interval '1 s'");
  EXPECT_THAT(recent, StartsWith("Expiry"));
  EXPECT_THAT(recent, HasSubstr("Lookup"));
}

TEST_F(Joins, ListsAndArraysKeepNoState) {
  EXPECT_EQ(Branches("SELECT n FROM u JOIN (VALUES (1, 'a'), (2, 'b')) v (x, n) USING (x)"),
            "u: a | (= x 1); u: b | (= x 2)");
  EXPECT_EQ(Branches("SELECT t FROM s WHERE EXISTS (SELECT FROM unnest(a) n WHERE n > i)"),
            "Unnest(keys0 2 first on (> #3 #0))[s: i t a]: t | (not (is null ordinality))");
  EXPECT_THAT(Last("SELECT name FROM s, unnest(a) n LEFT JOIN dim ON id = n"),
              StartsWith("Lookup"));
}

TEST_F(Joins, Names) {
  EXPECT_EQ(Refusal("SELECT ts FROM s, e"), "42702 ts");
  EXPECT_EQ(Refusal("SELECT u.x FROM (u JOIN e ON true) j"), "42P01 u");
  EXPECT_EQ(Refusal("SELECT 1 FROM u, (SELECT u.x)"), "42P01 u");
  EXPECT_EQ(Refusal("SELECT 1 FROM u JOIN e USING (x)"), "42703 JOIN");
  EXPECT_EQ(Refusal("SELECT 1 FROM s RIGHT JOIN unnest(a) ON true"), "42P10 unnest");
  EXPECT_THAT(ErrorOf("SELECT b.v FROM e a, e b GROUP BY a.v").what(), HasSubstr("\"b.v\""));
  EXPECT_EQ(Last("SELECT asof.x FROM u AS asof JOIN e ON true"), "Join(keys0)");
}

}  // namespace
}  // namespace weir
