// Random alerts, against the same ones written so that each gets an Expiry and RunningGroups.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

constexpr const char* kCsv = "format = 'csv', header = false";
constexpr const char* kStream =
    "CREATE STREAM s (ts timestamptz, k integer, name text, n bigint, x double precision, "
    "d numeric, odd double precision, ok boolean) "
    "WITH (event_time = 'ts', lateness = '2 seconds', epoch_unit = 'ms')";

struct Alert {
  // No guard can be found inside a CASE.
  std::string Sql(bool guarded) const {
    std::string sql = fmt::format("SELECT {}, {} FROM s WHERE {}", key.empty() ? "1" : key,
                                  shown.empty() ? "2" : shown, where);
    if (!key.empty()) sql += " GROUP BY " + key;
    if (test.empty()) return sql;
    return sql +
           fmt::format(
               fmt::runtime(guarded ? " HAVING {} {}" : " HAVING CASE WHEN {} {} THEN true END"),
               aggregate, test) +
           (may_fail ? " AND 6 / count(*) < 3" : "");
  }

  std::string key;
  std::string where;
  std::string shown;
  std::string aggregate;
  std::string test;
  bool may_fail = false;
  bool expires = false;
};

class MonitorsTest : public ::testing::TestWithParam<int> {
 protected:
  MonitorsTest() : random_(GetParam()) {
    fused_.Execute(kStream);
    plain_.Execute(kStream);
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string OneOf(std::initializer_list<std::string> choices) {
    return choices.begin()[Below(static_cast<int>(choices.size()))];
  }

  // Sums of `odd` depend on their order, unless rows expire, which makes them exact.
  std::string Aggregate(bool expires) {
    if (Below(6) == 0) return OneOf({"count(*)", "count(n)", "count(*) FILTER (WHERE ok)"});
    if (expires && Below(6) == 0) {
      return OneOf({"sum(odd)", "avg(odd)", "count(DISTINCT n)", "sum(DISTINCT n)", "arg_max(n, x)",
                    "percentile_disc(0.5) WITHIN GROUP (ORDER BY n)"});
    }
    if (Below(8) == 0) return OneOf({"max(odd)", "min(odd)", "var_pop(n)"});
    return fmt::format("{}({}){}", OneOf({"sum", "avg", "min", "max"}), OneOf({"n", "x", "d"}),
                       Below(8) == 0 ? " FILTER (WHERE ok)" : "");
  }

  std::string Test(const std::string& aggregate) {
    const int threshold = aggregate.starts_with("sum") ? Below(120) - 20 : Below(18) - 5;
    return fmt::format("{} {}", OneOf({">", ">", ">=", "<", "<="}), threshold);
  }

  Alert RandomAlert() {
    Alert alert = {
        .key = OneOf({"", "", "k", "name"}), .may_fail = Below(8) == 0, .expires = Below(3) > 0};
    alert.where = OneOf({"true", "k = 1", "name = 'a'", "name = 'a' AND k = 0"});
    if (Below(3) > 0) {
      alert.where += fmt::format(" AND {} {}", OneOf({"n >=", "n >=", "x <", "d >"}), Below(12));
    }
    if (alert.expires) {
      alert.where += fmt::format(" AND ts {} now() - interval '{} seconds'", OneOf({">", ">="}),
                                 OneOf({"0", "1", "3", "10"}));
    }
    alert.aggregate = Aggregate(alert.expires);
    alert.shown = OneOf({"", alert.aggregate, Aggregate(alert.expires)});
    alert.test = Test(alert.aggregate);
    return alert;
  }

  // Both refuse it, or neither does.
  void Set(const std::string& name, const Alert& alert) {
    const auto accepts = [&](Session& session, bool guarded) {
      try {
        session.Execute(fmt::format("CREATE OR REPLACE QUERY {} AS {}", name, alert.Sql(guarded)));
        return true;
      } catch (const std::runtime_error& error) {
        EXPECT_THAT(error.what(), ::testing::HasSubstr("no longer held"));
        return false;
      }
    };
    const bool accepted = accepts(plain_, false);
    ASSERT_EQ(accepts(fused_, true), accepted) << alert.Sql(true);
    if (accepted) alerts_[name] = alert;
  }

  void Add(int count) {
    for (int i = 0; i < count; ++i) {
      Alert alert = RandomAlert();
      for (int copies = 1 + Below(2); copies > 0; --copies) {
        Set(fmt::format("q{}", added_++), alert);
        alert.test = Test(alert.aggregate);
      }
    }
  }

  void ChangeOne() {
    auto [name, alert] = *std::next(alerts_.begin(), Below(static_cast<int>(alerts_.size())));
    if (Below(3) == 0) {
      fused_.Execute("DROP QUERY " + name);
      plain_.Execute("DROP QUERY " + name);
      Compare(name);
      alerts_.erase(name);
      return;
    }
    if (alert.expires && alert.aggregate.ends_with("(n)") && Below(2) == 0) {
      if (alert.shown == alert.aggregate) alert.shown = "";
      alert.aggregate = OneOf({"sum(n)", "max(n)", "avg(n)"});
    }
    const bool can_go = alert.shown == alert.aggregate && !alert.may_fail;
    alert.test = can_go && Below(3) == 0 ? "" : Test(alert.aggregate);
    Set(name, alert);
  }

  // Out of order, on whole quarters of a second, with some NULL and some late.
  void Insert() {
    now_ += 250 * (Below(10) == 0 ? Below(60) : Below(6));
    const auto or_null = [&](const std::string& value) { return Below(12) == 0 ? "" : value; };
    std::string rows;
    for (int left = 1 + Below(20); left > 0; --left) {
      rows += fmt::format("{},{},{},{},{},{:.2f},{},{}\n", now_ - (250 * Below(11)),
                          or_null(std::to_string(Below(3))), or_null(OneOf({"a", "a", "b"})),
                          or_null(std::to_string(Below(16) - 4)),
                          or_null(fmt::format("{}", (Below(64) - 16) / 4.0)), Below(1200) / 100.0,
                          Below(12) == 0
                              ? OneOf({"NaN", "Infinity", "-Infinity", "1e300", "1e17", "-1e17"})
                              : fmt::format("{}", Below(100) / 7.0),
                          or_null(OneOf({"t", "f"})));
    }
    fused_.Insert("s", rows, kCsv);
    plain_.Insert("s", rows, kCsv);
  }

  void Compare(const std::string& name) {
    std::vector<std::string> got = fused_.TakeResults(name);
    std::vector<std::string> wanted = plain_.TakeResults(name);
    std::ranges::sort(got);
    std::ranges::sort(wanted);
    changes_ += wanted.size();
    EXPECT_EQ(got, wanted) << alerts_.at(name).Sql(true);
  }

  std::mt19937 random_;
  Session fused_;
  Session plain_;
  std::map<std::string, Alert> alerts_;
  int added_ = 0;
  int64_t now_ = 1'700'000'000'000;
  size_t changes_ = 0;
};

TEST_P(MonitorsTest, GiveTheChangesOfThePlainOperators) {
  Add(150);
  for (int step = 0; step < 80 && !HasFailure(); ++step) {
    Insert();
    if (Below(10) == 0) Add(10);
    for (int left = Below(4); left > 0; --left) ChangeOne();
    for (const auto& [name, alert] : alerts_) Compare(name);
    if (Below(16) == 0) fused_.Restart();
  }
  EXPECT_GT(changes_, 1000);
  EXPECT_EQ(fused_.engine().status().report.query_errors.count,
            plain_.engine().status().report.query_errors.count);
}

INSTANTIATE_TEST_SUITE_P(Seeds, MonitorsTest, ::testing::Range(0, 6));

}  // namespace
}  // namespace weir::testing
