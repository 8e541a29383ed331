// SQL functions against PostgreSQL: the same statements give the same rows, or the same SQLSTATE.

#include <absl/strings/str_join.h>
#include <gtest/gtest.h>

#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"

namespace weir::testing {
namespace {

constexpr const char* kStatements[] = {
    "CREATE FUNCTION half(x numeric(3,1)) RETURNS int LANGUAGE sql AS 'SELECT x / 2;'",
    "SELECT half(a), half(2.96), half('7'), half(NULL) FROM s",
    "SELECT half(1.5::float8)",
    "SELECT half()",
    "CREATE FUNCTION half(numeric) RETURNS int RETURN 1",
    "CREATE OR REPLACE FUNCTION half(x numeric) RETURNS bigint RETURN 1",
    "CREATE OR REPLACE FUNCTION half(y numeric) RETURNS int RETURN 1",
    "CREATE FUNCTION label(int) RETURNS varchar(1) RETURN $1 * 100",
    "SELECT label(a) FROM s",
    "CREATE FUNCTION either(x int, y int) RETURNS bool STRICT RETURN x > 1 OR y > 1",
    "CREATE FUNCTION pick(int, int) RETURNS int RETURNS NULL ON NULL INPUT RETURN coalesce($1, $2)",
    "CREATE FUNCTION lax(x int, y int) RETURNS int CALLED ON NULL INPUT RETURN coalesce(lax.x, $2)",
    "SELECT either(a, b), either(a, 2), either(a, 0), pick(a, b), pick(1, b), lax(a, b) FROM s",
    "SELECT a, b FROM s WHERE either(a, b)",
    "SELECT a, b FROM s WHERE NOT either(a, b)",
    "SELECT a, b FROM s WHERE either(a, b) IS NULL",
    "CREATE FUNCTION kind(bigint) RETURNS text RETURN 'bigint'",
    "CREATE FUNCTION kind(numeric) RETURNS text RETURN 'numeric'",
    "SELECT kind(1)",
    "SELECT kind('1')",
    "CREATE FUNCTION kind(float8) RETURNS text RETURN 'float8'",
    "SELECT kind(1), kind('1'), kind(1.5), kind(1::bigint), kind(1::real)",
    "CREATE FUNCTION kind(text) RETURNS text RETURN 'text'",
    "SELECT kind('1'), kind(NULL)",
    "DROP FUNCTION kind",
    "DROP FUNCTION kind(int)",
    "DROP FUNCTION IF EXISTS kind(int), kind(x text), absent",
    "SELECT kind('1')",
    "CREATE FUNCTION big(x int) RETURNS int LANGUAGE sql AS $$ SELECT x WHERE x > 1 $$",
    "CREATE FUNCTION hid(x int) RETURNS int RETURN (SELECT x + $1 FROM (SELECT x * 10 AS x) t)",
    "SELECT big(a), hid(b), hid(big(a)) FROM s",
    "CREATE FUNCTION none1() RETURNS int RETURN NULL",
    "CREATE FUNCTION none2() RETURNS int LANGUAGE sql AS 'SELECT NULL'",
    "CREATE FUNCTION f() RETURNS date RETURN '2026-01-01'",
    "CREATE FUNCTION f() RETURNS bool RETURN 1",
    "CREATE FUNCTION f() RETURNS int AS 'SELECT 1'",
    "CREATE FUNCTION f() RETURNS int LANGUAGE sql",
    "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1' RETURN 1",
    "CREATE FUNCTION f() RETURN 1",
    "CREATE FUNCTION f(x int, x int) RETURNS int RETURN 1",
    "CREATE FUNCTION f(x int) RETURNS int RETURN $2",
    "CREATE FUNCTION f() RETURNS int STABLE IMMUTABLE RETURN 1",
};

std::vector<std::string> Outcome(const PostgresAnswer& answer) {
  if (!answer.ok()) return {"error " + answer.sqlstate};
  std::vector<std::string> lines;
  lines.reserve(answer.rows.size());
  for (const TextRow& row : answer.rows) {
    lines.push_back(absl::StrJoin(row, ",", [](std::string* out, const auto& value) {
      out->append(value.value_or("NULL"));
    }));
  }
  return lines;
}

std::vector<std::string> Outcome(Session& weir, const std::string& sql) {
  const bool select = sql.starts_with("SELECT");
  try {
    weir.Execute(select ? "CREATE QUERY q AS " + sql : sql);
  } catch (const std::runtime_error& error) {
    return {std::string(error.what()).substr(0, std::string_view("error 00000").size())};
  }
  if (!select) return {};
  weir.Insert("s", R"([{"a":1,"b":1}, {"a":5}, {"b":3}, {"a":null}, {"a":0}, {"a":3,"b":0}])",
              "format = 'json'");
  std::vector<std::string> rows = weir.TakeResults("q");
  weir.Execute("DROP QUERY q");
  return rows;
}

TEST(PostgresFunctionsTest, StatementsHaveTheOutcomeThatTheyHaveInPostgres) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  postgres.Execute(
      "CREATE TABLE s (a int, b int);"
      "INSERT INTO s VALUES (1, 1), (5, NULL), (NULL, 3), (NULL, NULL), (0, NULL), (3, 0)");
  Session weir;
  weir.Execute("CREATE STREAM s (a int, b int)");
  for (const char* sql : kStatements) {
    EXPECT_EQ(Outcome(weir, sql), Outcome(postgres.Ask(sql))) << sql;
  }
}

TEST(SqlFunctionsTest, ACallIsIndexedAsItsBodyWrittenOutIs) {
  const auto explain = [](const std::string& filter) {
    Session weir;
    weir.Execute(
        "CREATE STREAM s (price numeric(12,2), symbol text);"
        "CREATE FUNCTION near(x numeric, y numeric) RETURNS bool STRICT"
        "  RETURN x BETWEEN y * 0.9 AND y * 1.1;"
        "CREATE FUNCTION among(text, text, text) RETURNS bool RETURN $1 IN ($2, $3);"
        "EXPLAIN SELECT 1 FROM s WHERE " +
        filter);
    return absl::StrJoin(weir.TakeResults("explain"), "\n");
  };
  EXPECT_NE(explain("near(price, 100)").find("on price"), std::string::npos);
  EXPECT_EQ(explain("near(price, 100)"), explain("price BETWEEN 90.0 AND 110.0"));
  EXPECT_EQ(explain("among(symbol, 'a', 'b')"), explain("symbol IN ('a', 'b')"));
}

}  // namespace
}  // namespace weir::testing
