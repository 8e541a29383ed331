// Exact replay, snapshots and the limit on memory, on inputs of many steps.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <variant>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kCsv = "format = 'csv', header = false";
constexpr const char* kStream =
    "CREATE STREAM s (ts timestamptz, k integer, v double precision) "
    "WITH (event_time = 'ts', lateness = '2 seconds', epoch_unit = 'ms');";
constexpr const char* kQueries = R"(
  CREATE QUERY hops AS SELECT window_end, k, sum(v), count(DISTINCT v)
    FROM hop(s, ts, interval '10 s', interval '30 s') GROUP BY 1, 2;
  CREATE QUERY ranged AS SELECT window_end, avg(v) FROM tumble(s, ts, interval '7 s')
    WHERE v > 3 GROUP BY 1;
  CREATE QUERY visits AS SELECT window_start, k, count(*)
    FROM session(s, ts, interval '1 s', k) GROUP BY 1, 2;
  CREATE QUERY recent AS SELECT k % 10 AS k, max(v) FROM s
    WHERE ts > now() - interval '5 s' GROUP BY 1;
  CREATE QUERY totals AS SELECT k, sum(v) AS total FROM s GROUP BY k;
  CREATE QUERY top AS SELECT * FROM totals ORDER BY total DESC LIMIT 5;
  CREATE QUERY moving AS SELECT * FROM (
    SELECT k, sum(v) OVER (PARTITION BY k ORDER BY ts ROWS 3 PRECEDING) AS s FROM s) WHERE s > 30;)";

// A hundred a second, out of order, and a few of them late.
std::string Rows(int first, int count, int keys) {
  std::mt19937 random(first);
  std::string rows;
  for (int i = first; i < first + count; ++i) {
    rows += fmt::format("{},{},{}\n", 1'700'000'000'000 + (i * int64_t{10}) - (random() % 2100),
                        random() % keys, static_cast<double>(random() % 1000) / 99);
  }
  return rows;
}

struct Recording : Journal {
  void Record(const CatalogChange& change) override { entries.emplace_back(change); }
  void Record(const Arrival& arrival) override { entries.emplace_back(arrival); }
  void Record(const TableChange& /*change*/) override {}

  std::vector<std::variant<CatalogChange, Arrival>> entries;
};

TEST(StateTest, ReplayFromASnapshotGivesTheSameChangesOnAnyThreadsAndRoutes) {
  Recording journal;
  Session original({.threads = 3, .journal = &journal});
  original.Execute(std::string(kStream) + kQueries);
  original.Insert("s", Rows(0, 30'000, 100), kCsv);
  const std::string snapshot = original.engine().Snapshot();
  std::vector<CatalogChange> changes;
  for (const auto& entry : std::exchange(journal.entries, {})) {
    if (const auto* change = std::get_if<CatalogChange>(&entry)) changes.push_back(*change);
  }
  while (!original.results().empty()) original.TakeResults(original.results().begin()->first);

  original.Insert("s", Rows(30'000, 30'000, 100), kCsv);
  original.Execute("DROP QUERY recent; CREATE QUERY most AS SELECT max(total) FROM totals");
  original.Insert("s", Rows(60'000, 30'000, 100), kCsv);
  original.EndInput();
  ASSERT_EQ(original.results().size(), 8);
  ASSERT_GT(original.engine().status().report.late.count, 0);

  for (const size_t threads : {1, 4}) {
    Session copy({.threads = threads, .random_route_seed = threads});
    copy.engine().Restore(changes, snapshot, nullptr);

    copy.Run();
    std::vector<Arrival> arrivals;
    for (const auto& entry : journal.entries) {
      if (const auto* arrival = std::get_if<Arrival>(&entry)) {
        arrivals.push_back(*arrival);
        continue;
      }
      copy.engine().Replay(std::exchange(arrivals, {}));
      copy.engine().Replay(std::get<CatalogChange>(entry));
    }
    copy.engine().Replay(arrivals);
    for (const auto& [query, changes_given] : original.results())
      EXPECT_TRUE(copy.TakeResults(query) == changes_given) << query;
    EXPECT_EQ(copy.engine().status().report.late.count,
              original.engine().status().report.late.count);
  }
}

TEST(StateTest, ASnapshotThatIsDamagedOrOfOtherQueriesIsRefused) {
  Recording journal;
  Session original({.journal = &journal});
  original.Execute(std::string(kStream) + kQueries);
  const std::vector changes = {std::get<CatalogChange>(journal.entries.front())};
  original.Insert("s", Rows(0, 100, 5), kCsv);
  const std::string snapshot = original.engine().Snapshot();

  const auto restore = [](std::span<const CatalogChange> catalog, const std::string& bytes) {
    return [=] { Engine({}).Restore(catalog, bytes, nullptr); };
  };
  std::string flipped = snapshot;
  flipped[40] ^= 1;
  EXPECT_THAT(restore(changes, flipped), ThrowsMessage<Error>(HasSubstr("is damaged")));
  EXPECT_THAT(restore(changes, snapshot.substr(0, snapshot.size() - 9)),
              ThrowsMessage<Error>(HasSubstr("ends too soon")));
  EXPECT_THAT(restore({}, snapshot), ThrowsMessage<Error>(HasSubstr("of other queries")));
}

TEST(StateTest, TheQueryWithTheMostStateFailsAndTheOthersGoOn) {
  constexpr size_t kBudget = size_t{4} << 20;
  Session session({.threads = 2, .memory_bytes = kBudget});
  session.Execute(std::string(kStream) + R"(
    CREATE QUERY hog AS SELECT k / 1 AS k, count(*) AS n FROM s GROUP BY 1 HAVING count(*) > 9;
    CREATE QUERY modest AS SELECT k / 100000000 AS k, count(*) AS n FROM s GROUP BY 1;
    CREATE QUERY reader AS SELECT k FROM hog;
    CREATE QUERY all_rows AS SELECT sum(n) FROM modest;)");
  session.Insert("s", Rows(0, 300'000, 1'000'000'000), kCsv);
  session.Restart();
  session.Insert("s", Rows(300'000, 10, 10), kCsv);

  const Engine::Status status = session.engine().status();
  EXPECT_THAT(status.report.failed_queries.examples,
              ::testing::ElementsAre(HasSubstr("\"hog\" has failed: its state"),
                                     HasSubstr("\"reader\" has failed: it reads")));
  EXPECT_LT(status.state_bytes, kBudget / 4);
  EXPECT_THAT(session.Rows("all_rows"), ::testing::ElementsAre("300010"));
  EXPECT_THAT([&] { session.Execute("SELECT * FROM hog"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("has failed")));
}

TEST(StateTest, LargeStateClosesInSeveralStepsWithTheSameResults) {
  Recording journal;
  Session session({.threads = 2, .journal = &journal});
  session.Execute(R"(
    CREATE STREAM s (ts timestamptz, k integer, v double precision) WITH (epoch_unit = 'ms');
    CREATE QUERY sizes AS SELECT count(*) AS windows, sum(n) AS n FROM (SELECT count(*) AS n
      FROM hop(s, ts, interval '1 s', interval '3 s') GROUP BY window_end, k);
    CREATE QUERY once AS SELECT max(copies) FROM (SELECT count(*) AS copies FROM (
      SELECT window_start FROM tumble((SELECT window_end - interval '1 day' AS t
        FROM session(s, ts, interval '1 s', k) GROUP BY window_end, k), t, interval '1 min')
      GROUP BY 1) GROUP BY window_start);)");
  session.Insert("s", Rows(0, 100'000, 2'000'000'000), kCsv);
  journal.entries.clear();
  session.EndInput();

  EXPECT_GT(journal.entries.size(), 300'000 / 32'768);
  EXPECT_THAT(session.Rows("sizes"), ::testing::ElementsAre(::testing::EndsWith("300000")));
  EXPECT_THAT(session.Rows("once"), ::testing::ElementsAre("1"));
}

TEST(StateTest, AResultThatEveryRowChangesIsNotGivenAgainForEveryChunkOfABacklog) {
  constexpr int kRows = 20'000;
  Session session;
  session.Execute(R"(
    CREATE STREAM s (k integer, note text);
    CREATE QUERY shares AS SELECT k, sum(count(*)) OVER () AS total FROM s GROUP BY k;
    CREATE QUERY totals AS SELECT DISTINCT total FROM shares;)");
  std::string rows;
  for (int k = 0; k < kRows; ++k) rows += fmt::format("{},{:x<500}\n", k, "");
  session.Insert("s", rows, kCsv);

  EXPECT_THAT(session.Rows("totals"), ::testing::ElementsAre(std::to_string(kRows)));
  EXPECT_LT(session.engine().status().report.results, 8 * kRows);
}

TEST(StateTest, StateIsFreedAsTimePassesAndAsQueriesAreDropped) {
  Session session;
  session.Execute(std::string(kStream) + kQueries + "DROP QUERY top, totals, moving");
  const auto bytes = [&] { return session.engine().status().state_bytes; };
  session.Insert("s", Rows(0, 10'000, 1'000'000), kCsv);
  const size_t early = bytes();
  session.Insert("s", Rows(10'000, 60'000, 1'000'000), kCsv);
  EXPECT_GT(early, 0);
  EXPECT_LT(bytes(), early * 2);

  session.Execute("DROP QUERY hops, ranged, visits, recent");
  EXPECT_EQ(bytes(), 0);
}

}  // namespace
}  // namespace weir::testing
