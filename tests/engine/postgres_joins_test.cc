// Random joins, many at once and in several configurations, against PostgreSQL running each alone.
// WEIR_ORACLE_SEEDS=n tries n seeds instead of the usual few.
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "tests/engine/random_joins.h"
#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"

namespace weir::testing {
namespace {

constexpr std::array kStreams = {"a", "b", "c"};

struct Scale {
  size_t queries = 0;
  size_t most_inputs = 0;
  size_t most_rows = 0;  // Of a stream in a round.
};

std::vector<std::string> Sorted(std::vector<std::string> rows) {
  std::ranges::sort(rows);
  return rows;
}

// PostgreSQL and some engines, with the same queries and rows.
class Trial {
 public:
  Trial(PostgresServer& postgres, uint64_t seed, Scale scale)
      : postgres_(postgres), random_(seed), scale_(scale) {
    for (const char* stream : kStreams) {
      postgres_.Execute(fmt::format("DROP TABLE IF EXISTS {0}; CREATE TABLE {0} {1}; ANALYZE {0}",
                                    stream, RandomJoins::kColumns));
      Execute(fmt::format("CREATE STREAM {} {} {}", stream, RandomJoins::kColumns,
                          RandomJoins::kOptions));
    }
    for (size_t i = 0; i < scale.queries; ++i) {
      queries_.push_back({fmt::format("q{}", i), random_.Query(scale.most_inputs)});
      Execute(fmt::format("CREATE QUERY q{} AS {}", i, queries_.back().sql));
    }
  }

  void Run() {
    constexpr int kRounds = 6;
    constexpr int kSecondsPerRound = 4;
    for (int round = 0; round < kRounds && !::testing::Test::HasFailure(); ++round) {
      for (const char* stream : kStreams) Feed(stream, round * kSecondsPerRound);
      Compare(/*ended=*/false);
      if (round == kRounds / 2) DropSomeAndReadOthers();
      engines_.back().Restart();
    }
    if (::testing::Test::HasFailure()) return;
    for (Session& weir : engines_) {
      weir.EndInput();
      const Report report = weir.engine().status().report;
      EXPECT_EQ(report.rejects.count + report.late.count + report.query_errors.count, 0);
    }
    Compare(/*ended=*/true);
    EXPECT_GT(rows_compared_, 20 * scale_.queries);
  }

 private:
  struct Case {
    std::string name;
    std::string sql;
    bool has_retracted = false;
  };

  void Execute(const std::string& sql) {
    for (Session& weir : engines_) weir.Execute(sql);
  }

  void Feed(const std::string& stream, int second) {
    std::string csv;
    for (size_t count = 1 + random_.Below(scale_.most_rows); count > 0; --count) {
      const std::string row = random_.Row(second);
      postgres_.Execute(fmt::format("INSERT INTO {} VALUES ({})", stream, row));
      csv += absl::StrReplaceAll(row, {{"'", ""}, {"NULL", ""}}) + "\n";
    }
    for (Session& weir : engines_) weir.Insert(stream, csv, "format = 'csv', header = false");
  }

  // A query that reads a changing result starts with the rows that this has.
  void DropSomeAndReadOthers() {
    std::vector<Case> kept;
    for (const Case& query : queries_) {
      if (random_.Below(8) == 0) {
        Execute("DROP QUERY " + query.name);
        continue;
      }
      kept.push_back(query);
      if (!query.has_retracted || absl::StrContains(query.sql, "UNION ALL")) continue;
      kept.push_back({query.name + "_reader", query.sql});
      Execute(fmt::format("CREATE QUERY {0}_reader AS SELECT * FROM {0}", query.name));
    }
    queries_ = std::move(kept);
  }

  void Compare(bool ended) {
    for (Case& query : queries_) {
      SCOPED_TRACE(query.name + ": " + query.sql);
      const std::vector<std::string> changes = engines_.front().TakeResults(query.name);
      query.has_retracted |= std::ranges::any_of(
          changes, [](const std::string& row) { return row.starts_with("- "); });
      EXPECT_EQ(Sorted(engines_[1].TakeResults(query.name)), Sorted(changes));
      for (size_t i = 2; i < engines_.size(); ++i)
        EXPECT_EQ(engines_[i].TakeResults(query.name), changes) << "in engine " << i;
      if (!ended && absl::StrContains(query.sql, "interval")) continue;
      const std::vector<std::string> theirs = SortedRows(postgres_, query.sql);
      EXPECT_EQ(engines_.front().Rows(query.name), theirs);
      rows_compared_ += theirs.size();
    }
  }

  PostgresServer& postgres_;
  RandomJoins random_;
  Scale scale_;
  // All must give the same changes, and in the same order unless their batches differ, since the
  // branches of a UNION ALL take turns by batch. The last is restarted after each round.
  std::array<Session, 4> engines_ = {Session(), Session({.batch_rows = 1}),
                                     Session({.threads = 3, .random_route_seed = 7}),
                                     Session({.threads = 2, .merge_limit = 0})};
  std::vector<Case> queries_;
  size_t rows_compared_ = 0;
};

void RunTrials(uint64_t seeds, Scale scale) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  postgres.Execute("SET jit = off");
  for (uint64_t seed = 1; seed <= Seeds(seeds) && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Trial(postgres, seed, scale).Run();
  }
}

TEST(PostgresJoinsTest, SharedRandomJoinsGiveWhatPostgresDoes) {
  RunTrials(2, {.queries = 250, .most_inputs = 4, .most_rows = 5});
}

TEST(PostgresJoinsTest, KeysWithMorePairsThanABatchGiveWhatPostgresDoes) {
  RunTrials(1, {.queries = 50, .most_inputs = 2, .most_rows = 60});
}

}  // namespace
}  // namespace weir::testing
