// Random changes to tables, and lookups in them, against PostgreSQL doing the same.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_text.h"

namespace weir::testing {
namespace {

// Its error code, or nothing.
std::string Attempt(Session& weir, const std::string& sql) {
  try {
    weir.Execute(sql);
    return "";
  } catch (const std::runtime_error& error) {
    return std::string(error.what()).substr(std::string_view("error ").size(), 5);
  }
}

// Each can fail in one way at most, since which of two errors comes first is not defined.
std::string RandomChange(RandomText& random) {
  const std::string where = random.Pick(
      {"a = # AND b = '@'", "a IN (#, #, 70000) AND b = '@'", "a = #", "n > #.#", "note IS NULL",
       "b = '@' AND a = #.0 AND n < #", "a % 3 = 1 OR note LIKE '@%'", "a = NULL AND b = 'a'"});
  std::vector<std::string> rows(1 + random.Below(4));
  for (std::string& row : rows) {
    row = random.Pick({"(#, '@', #.###, '@@')", "(#.5, '@', DEFAULT, NULL)", "('#', '@', -#, #)",
                       "(# + 1, lower('@'), #e-1, '@' || '@')"});
  }
  const std::string insert = "INSERT INTO t VALUES " + absl::StrJoin(rows, ", ");
  return random.Pick(
      {insert, insert, insert + " ON CONFLICT DO NOTHING", insert + " ON CONFLICT DO NOTHING",
       insert + " ON CONFLICT (a, b) DO UPDATE SET n = t.n + excluded.n, note = excluded.note",
       insert + " ON CONFLICT (b, a) DO UPDATE SET n = DEFAULT WHERE t.n < excluded.n",
       "INSERT INTO t (b, a) SELECT '@', # UNION ALL SELECT '@', #", "INSERT INTO t (a) VALUES (#)",
       "INSERT INTO t VALUES (4####, '@') ON CONFLICT DO NOTHING", "DELETE FROM t WHERE " + where,
       "UPDATE t SET n = n * 1.#, note = b WHERE " + where,
       "UPDATE t SET n = nullif(n, 1) WHERE " + where, "UPDATE t SET n = 10 / a WHERE " + where,
       "UPDATE t SET note = note || '@' WHERE " + where, "UPDATE t SET b = '@' WHERE " + where,
       random.Below(20) == 0 ? "TRUNCATE t" : "UPDATE t SET a = # WHERE " + where});
}

TEST(PostgresTablesTest, StatementsFailAndSucceedAsInPostgres) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  Session weir;
  const std::string create =
      "CREATE TABLE t (a smallint, b text, n numeric(8,2) NOT NULL DEFAULT 1, note varchar(3), "
      "PRIMARY KEY (a, b))";
  postgres.Execute(create);
  weir.Execute(create);
  const std::vector<std::string> queries = {"SELECT * FROM t",
                                            "SELECT b, count(note), max(n) FROM t GROUP BY b"};
  for (size_t i = 0; i < queries.size(); ++i)
    weir.Execute(fmt::format("CREATE QUERY q{} AS {}", i, queries[i]));

  RandomText random(1);
  std::map<std::string, int> outcomes;
  for (int step = 0; step < 2000; ++step) {
    const std::string sql = RandomChange(random);
    const std::string code = postgres.Ask(sql).sqlstate;
    ++outcomes[code];
    ASSERT_EQ(Attempt(weir, sql), code) << sql;
    for (size_t i = 0; i < queries.size() && step % 10 == 0; ++i)
      ASSERT_EQ(weir.Rows(fmt::format("q{}", i)), SortedRows(postgres, queries[i])) << sql;
    if (step % 700 == 0) weir.Restart();
  }
  for (const char* code : {"", "21000", "22001", "22003", "22012", "23502", "23505"})
    EXPECT_GT(outcomes[code], 0) << code;
}

std::string RandomLookup(RandomText& random) {
  const std::string on =
      random.Pick({"s.k = t.id", "s.k % 10 = t.low", "s.word = t.word", "s.k BETWEEN low AND high",
                   "s.word = t.word AND s.k > low", "s.word = t.word AND s.k < high - #",
                   "s.ip <<= net", "s.word ILIKE t.word || '%'", "s.word ~ t.word",
                   "s.k = t.id AND s.word <> t.word", "(s.k = t.id OR s.k = high)",
                   "(t.word IS NULL OR t.word = s.word) AND s.k < low"}) +
      random.Pick({"", "", " AND high > #0", " AND s.n % 10 < #", " AND t.word <> '@@'"});
  const std::string where = random.Pick({"true", "s.k > #0", "s.word LIKE '@%'"});
  return absl::StrReplaceAll(
      random.Pick({"SELECT n, id FROM s JOIN t ON $on WHERE $where",
                   "SELECT n + #, t.word, low FROM s, t WHERE $on AND $where",
                   "SELECT n, id FROM s LEFT JOIN t ON $on WHERE $where",
                   "SELECT n FROM s WHERE EXISTS (SELECT FROM t WHERE $on) AND $where",
                   "SELECT n FROM s WHERE NOT EXISTS (SELECT FROM t WHERE $on) AND $where",
                   "SELECT n, EXISTS (SELECT FROM t WHERE $on) FROM s WHERE $where"}),
      {{"$on", on}, {"$where", where}});
}

// The table is written over often enough to be compacted, and its words come to repeat much.
TEST(PostgresTablesTest, LookupsSeeTheTableAsItStandsAndKeepTheirOrderOverRestarts) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  Session steady;
  Session restarted({.threads = 2, .batch_rows = 7, .random_route_seed = 3, .merge_limit = 0});
  const auto in_weir = [&](const std::string& sql) {
    steady.Execute(sql);
    restarted.Execute(sql);
  };
  const auto everywhere = [&](const std::string& sql) {
    postgres.Execute(sql);
    in_weir(sql);
  };
  const std::string columns = " s (n integer, k bigint, word text, ip inet)";
  postgres.Execute("CREATE TABLE" + columns);
  in_weir("CREATE STREAM" + columns);
  everywhere("CREATE TABLE t (id int PRIMARY KEY, low int, high int, word text, net cidr)");

  RandomText random(2);
  std::vector<std::string> queries;
  for (int round = 0; round < 8; ++round) {
    for (int i = 0; i < 12; ++i) {
      queries.push_back(RandomLookup(random));
      in_weir(fmt::format("CREATE QUERY q{} AS {}", queries.size() - 1, queries.back()));
    }
    for (int i = 0; i < 40; ++i) {
      everywhere(random.Pick({"INSERT INTO t VALUES (##, #, ##, '@@', '10.#.0.0/16')",
                              "INSERT INTO t VALUES (1##, ##, NULL, '@', '10.#.#.0/24')",
                              "INSERT INTO t VALUES (##, NULL, #, NULL, NULL)"}) +
                 " ON CONFLICT (id) DO UPDATE SET word = excluded.word");
      if (i % 8 == 0) everywhere(random.Pick({"UPDATE t SET high = high + 1 WHERE id > #"}));
    }
    everywhere(random.Pick({"DELETE FROM t WHERE id % 10 = #"}));
    restarted.Restart();

    std::string csv;
    std::string fill = "TRUNCATE s;";
    for (int n = 0; n < 60; ++n) {
      const std::string row = random.Pick(
          {"##,'@@','10.#.#.#'", "#,'@','10.#.0.1'", "1##,'@@@',NULL", "NULL,NULL,NULL"});
      fill += fmt::format("INSERT INTO s VALUES ({},{});", n, row);
      csv += fmt::format("{},{}\n", n, absl::StrReplaceAll(row, {{"'", ""}, {"NULL", ""}}));
    }
    postgres.Execute(fill);
    steady.Insert("s", csv, "format = 'csv', header = false");
    restarted.Insert("s", csv, "format = 'csv', header = false");
    for (size_t i = 0; i < queries.size(); ++i) {
      std::vector<std::string> rows = steady.TakeResults(fmt::format("q{}", i));
      ASSERT_EQ(restarted.TakeResults(fmt::format("q{}", i)), rows) << queries[i];
      std::ranges::sort(rows);
      ASSERT_EQ(rows, SortedRows(postgres, queries[i])) << queries[i];
    }
  }
}

}  // namespace
}  // namespace weir::testing
