// Many random filters at once, through the whole engine, against PostgreSQL running each alone.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_filters.h"

namespace weir::testing {
namespace {

constexpr int kRows = 300;
constexpr int kFilters = 1500;

// Gives the same rows to both.
void Load(RandomFilters& random, PostgresServer& postgres, Session& weir) {
  std::vector<std::string> tuples;
  std::string csv;
  for (int n = 0; n < kRows; ++n) {
    std::string tuple = std::to_string(n);
    csv += std::to_string(n);
    for (const std::optional<std::string>& value : random.Row()) {
      tuple += value ? fmt::format(", $${}$$", *value) : ", NULL";
      csv += value ? fmt::format(",\"{}\"", absl::StrReplaceAll(*value, {{"\"", "\"\""}})) : ",";
    }
    tuples.push_back("(" + tuple + ")");
    csv += '\n';
  }
  postgres.Execute("INSERT INTO s VALUES " + absl::StrJoin(tuples, ", "));
  weir.Insert("s", csv, "format = 'csv', header = false");
}

TEST(PostgresFiltersTest, SharedPassGivesEachQueryTheRowsThatPostgresDoes) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  const std::string columns = "(n integer, " + RandomFilters::ColumnDefinitions() + ")";
  for (const uint64_t seed : {1, 2}) {
    RandomFilters random(seed, /*fallible=*/false);
    Session weir({.threads = 2});
    weir.Execute("CREATE STREAM s " + columns);
    postgres.Execute("DROP TABLE IF EXISTS s; CREATE TABLE s " + columns);

    std::vector<std::string> queries;
    for (int i = 0; i < kFilters; ++i) {
      queries.push_back("SELECT n FROM s WHERE " + random.Filter());
      weir.Execute(fmt::format("CREATE QUERY q{} AS {}", i, queries.back()));
    }
    Load(random, postgres, weir);
    const Report report = weir.engine().status().report;
    ASSERT_EQ(report.events, kRows) << absl::StrJoin(report.rejects.examples, "\n");
    EXPECT_EQ(report.query_errors.count, 0);
    EXPECT_GT(report.results, kRows * kFilters / 20);

    for (int i = 0; i < kFilters; ++i) {
      std::vector<std::string> want;
      for (const TextRow& row : postgres.Execute(queries[i] + " ORDER BY n"))
        want.push_back(*row[0]);
      EXPECT_TRUE(weir.TakeResults(fmt::format("q{}", i)) == want) << queries[i];
    }
  }
}

}  // namespace
}  // namespace weir::testing
