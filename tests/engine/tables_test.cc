// What the corpus cannot show of tables: the journal, memory, sharing and size.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <variant>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kCsv = "format = 'csv', header = false";

struct TableJournal : Journal {
  void Record(const CatalogChange& change) override {
    catalog.push_back(change);
    entries.emplace_back(change);
  }
  void Record(const Arrival& arrival) override { entries.emplace_back(arrival); }
  void Record(const TableChange& change) override { entries.emplace_back(change); }

  std::vector<CatalogChange> catalog;
  std::vector<std::variant<CatalogChange, Arrival, TableChange>> entries;
};

std::string InsertOf(int first, int count) {
  std::string sql = "INSERT INTO t VALUES ";
  for (int id = first; id < first + count; ++id)
    sql +=
        fmt::format("{}({}, {}, 'a note of some length', NULL)", id > first ? "," : "", id, id % 7);
  return sql;
}

constexpr const char* kCreate = "CREATE TABLE t (id int PRIMARY KEY, v int, note text, day date);";

TEST(TablesTest, AJournalReplaysStatementsAndKeepsThemOutOfTheCatalog) {
  TableJournal journal;
  Session original({.threads = 2, .journal = &journal});
  original.Execute(kCreate + InsertOf(0, 50) + R"(;
    CREATE STREAM s (id int);
    CREATE QUERY sums AS SELECT v, sum(id) FROM t GROUP BY v;
    DELETE FROM t WHERE id < 5;
    CREATE QUERY near AS SELECT s.id, t.id FROM s JOIN t ON s.id BETWEEN t.id AND t.id + v;
    CREATE QUERY history AS SELECT id, _diff, _time FROM changes(t);)");
  const size_t catalog_size = journal.catalog.size();
  for (int id = 0; id < 50; ++id)
    original.Execute(fmt::format("UPDATE t SET v = 3 WHERE id = {}", id));
  EXPECT_EQ(journal.catalog.size(), catalog_size);

  const std::string snapshot = original.engine().Snapshot();
  const std::vector<CatalogChange> catalog = journal.catalog;
  journal.entries.clear();
  while (!original.results().empty()) original.TakeResults(original.results().begin()->first);
  original.Insert("s", "7\n20\n", kCsv);
  original.Execute(
      "UPDATE t SET v = 9 WHERE id % 2 = 0; CREATE QUERY most AS SELECT max(v) FROM t;" +
      InsertOf(60, 5));
  original.Insert("t", "7,30,,\n99,1,,\n", kCsv);
  original.Insert("s", "20\n61\n", kCsv);
  ASSERT_EQ(original.results().size(), 4);

  Session copy({.threads = 3, .clock = [] { return int64_t{0}; }});
  copy.engine().Restore(catalog, snapshot, nullptr);
  copy.Run();
  for (const auto& entry : journal.entries) {
    std::visit(
        [&]<typename Entry>(const Entry& one) {
          if constexpr (std::is_same_v<Entry, Arrival>) {
            copy.engine().Replay({&one, 1});
          } else {
            copy.engine().Replay(one);
          }
        },
        entry);
  }
  EXPECT_EQ(copy.results(), original.results());
}

TEST(TablesTest, AStatementThatDoesNotFitFailsAndLeavesTheTable) {
  Session session({.memory_bytes = size_t{1} << 20});
  session.Execute(kCreate + InsertOf(0, 10));
  EXPECT_THAT([&] { session.Execute(InsertOf(10, 20'000)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("table \"t\" does not fit in memory")));
  session.Execute(InsertOf(10, 5) + "; CREATE QUERY n AS SELECT count(*) FROM t");
  EXPECT_THAT(session.Rows("n"), ElementsAre("15"));
}

TEST(TablesTest, MemoryFollowsTheRowsThatAreThere) {
  Session session;
  session.Execute(kCreate + InsertOf(0, 2000) +
                  "; CREATE STREAM s (id int); SELECT note FROM s JOIN t ON s.id < v");
  const auto bytes = [&] { return session.engine().status().state_bytes; };
  const size_t at_first = bytes();
  for (int i = 0; i < 30; ++i) session.Execute("UPDATE t SET v = v + 1");
  EXPECT_LT(bytes(), 3 * at_first);
  session.Execute("TRUNCATE t");
  EXPECT_LT(bytes(), at_first / 4);
  session.Execute("DROP TABLE t CASCADE");
  EXPECT_EQ(bytes(), 0);
}

TEST(TablesTest, AnInsertMayHaveMoreRowsAndTokensThanASelect) {
  Session session;
  session.Execute(kCreate + InsertOf(0, 120'000) + "; CREATE QUERY n AS SELECT count(*) FROM t");
  EXPECT_THAT(session.Rows("n"), ElementsAre("120000"));
}

TEST(TablesTest, QueriesWithOtherFiltersShareOneLookup) {
  for (const char* key : {"PRIMARY KEY", ""}) {
    Session session;
    session.Execute(
        fmt::format("CREATE STREAM s (id int, x int); CREATE TABLE t (id int {}, v int);"
                    "INSERT INTO t VALUES (1, 40), (2, 41)",
                    key));
    for (int i = 0; i < 100; ++i) {
      session.Execute(fmt::format(
          "CREATE QUERY q{0} AS SELECT x + {0} FROM s JOIN t USING (id) WHERE v = {0} AND x > {0}",
          i));
    }
    session.Insert("s", "1,50\n2,41\n", kCsv);
    EXPECT_THAT(session.TakeResults("q40"), ElementsAre("90"));
    EXPECT_TRUE(session.results().empty());
    session.Execute("EXPLAIN q99");
    EXPECT_THAT(session.TakeResults("explain").front(), HasSubstr("shared with 96 other queries"));
  }
}

}  // namespace
}  // namespace weir::testing
