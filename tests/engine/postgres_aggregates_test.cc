// Aggregates through the whole engine, many queries at once, against PostgreSQL running each alone.
// WEIR_ORACLE_SEEDS=n tries n seeds instead of the usual few.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include <map>

#include "core/printable.h"
#include "core/types/codec.h"
#include "stems/aggregates/aggregate.h"
#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_aggregates.h"
#include "tests/support/random_sql.h"
#include "tests/support/random_text.h"

namespace weir::testing {
namespace {

using Lines = std::vector<std::string>;

std::string Printable(const std::optional<std::string>& value) {
  std::string text;
  AppendPrintable(value.value_or("NULL"), text);
  return text;
}

// The stream and the table "s", with the same rows.
class Twins {
 public:
  Twins(PostgresServer& postgres, const std::string& columns, const std::string& options,
        const Settings& settings)
      : postgres_(postgres), weir_(settings) {
    postgres_.Execute("DROP TABLE IF EXISTS s; CREATE TABLE s " + columns);
    weir_.Execute("CREATE STREAM s " + columns + options);
  }

  void Register(size_t query, const std::string& select) {
    weir_.Execute(fmt::format("CREATE QUERY q{} AS {}", query, select));
  }
  void Insert(const std::vector<TextRow>& rows) {
    postgres_.Execute("INSERT INTO s " + RandomSql::ValuesList(rows));
    std::string csv;
    for (const TextRow& row : rows) {
      for (const std::optional<std::string>& value : row) {
        if (value) csv += fmt::format("\"{}\"", absl::StrReplaceAll(*value, {{"\"", "\"\""}}));
        csv += ',';
      }
      csv.back() = '\n';
    }
    weir_.Insert("s", csv, "format = 'csv', header = false");
  }
  // Sorted.
  Lines Ours(size_t query) { return weir_.Rows(fmt::format("q{}", query)); }
  Lines Theirs(const std::string& select) {
    Lines lines;
    for (const TextRow& row : postgres_.Execute(select)) {
      Lines cells;
      std::ranges::transform(row, std::back_inserter(cells), Printable);
      lines.push_back(fmt::format("{}", fmt::join(cells, ",")));
    }
    std::ranges::sort(lines);
    return lines;
  }
  Session& weir() { return weir_; }

 private:
  PostgresServer& postgres_;
  Session weir_;
};

TEST(PostgresAggregatesTest, SharedRandomQueriesGiveWhatPostgresDoes) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  postgres.Execute("SET jit = off");
  for (uint64_t seed = 1; seed <= Seeds(2); ++seed) {
    RandomAggregates random(seed);
    Twins twins(
        postgres, RandomAggregates::kColumns,
        fmt::format(" WITH (event_time = 'ts', lateness = '{}')", RandomAggregates::kLateness),
        {.threads = 1 + (seed % 2), .batch_rows = seed % 2 == 0 ? 16 : kBatchRows});
    std::vector<QueryPair> queries(300);
    for (size_t i = 0; i < queries.size(); ++i)
      twins.Register(i, (queries[i] = random.Query()).weir);
    size_t rows_compared = 0;
    const auto compare = [&](bool ended) {
      for (size_t i = 0; i < queries.size(); ++i) {
        if (queries[i].windowed && !ended) continue;
        const Lines theirs = twins.Theirs(queries[i].postgres);
        ASSERT_EQ(twins.Ours(i), theirs) << "seed " << seed << ": " << queries[i].weir;
        rows_compared += theirs.size();
      }
    };
    for (const size_t rows : {3, 60, 1, 150, 40}) {
      twins.Insert(random.Rows(rows));
      compare(/*ended=*/false);
    }
    twins.weir().EndInput();
    compare(/*ended=*/true);
    const Report report = twins.weir().engine().status().report;
    EXPECT_EQ(report.rejects.count + report.query_errors.count, 0);
    EXPECT_GT(rows_compared, 5000);
  }
}

// One aggregate of the column v.
struct Call {
  QueryPair sql;
  Type argument;
  Type result;
  // Which of two equal values, such as 1.0 and 1.00, it takes is not defined.
  bool any_spelling = false;
};

// Leaves out those that PostgreSQL has nothing like.
std::optional<QueryPair> Written(std::string_view name, Type type, const std::string& distinct) {
  const auto both = [](const std::string& sql) { return QueryPair{sql, sql}; };
  const std::string call = fmt::format("{}({}v)", name, distinct);
  const bool is_max = name.find("max") != std::string_view::npos;
  const char* direction = is_max ? "DESC" : "ASC";
  if (name.starts_with("approx_")) return std::nullopt;
  if (name == "array_agg" && distinct.empty()) return both("array_agg(v ORDER BY id DESC)");
  if (name == "string_agg")
    return both(fmt::format("string_agg({}v, v ORDER BY v DESC)", distinct));
  if (name == "mode") return both("mode() WITHIN GROUP (ORDER BY v DESC)");
  if (name.starts_with("percentile_"))
    return both(fmt::format("{}(0.3) WITHIN GROUP (ORDER BY v)", name));
  if (name == "median")
    return QueryPair{"median(v)", "percentile_cont(0.5) WITHIN GROUP (ORDER BY v)"};
  if (name.starts_with("arg_") || name.ends_with("_by")) {
    return QueryPair{
        fmt::format("{}(id, v)", name),
        fmt::format("(array_agg(id ORDER BY v {0}, id {0}) FILTER (WHERE v IS NOT NULL))[1]",
                    direction)};
  }
  if ((name == "min" || is_max) && (type.id == TypeId::kBool || type.id == TypeId::kUuid ||
                                    type.id == TypeId::kJsonb || type.id == TypeId::kCidr)) {
    return QueryPair{call,
                     fmt::format("percentile_disc(0) WITHIN GROUP (ORDER BY v {})", direction)};
  }
  return both(call);
}

std::vector<Call> CallsOn(Type type) {
  std::map<std::string, Call> calls;
  for (const Function* function : AllAggregates()) {
    const std::string_view name = function->doc.name;
    if (function->parameters.empty()) continue;
    const Slot first = function->parameters[0];
    if (first.kind == Slot::Kind::kExact && first.type != type) continue;
    if (function->result.kind == Slot::Kind::kArray && type.id == TypeId::kArray) continue;
    const bool picks = function->result.kind == Slot::Kind::kElement;
    Type result = picks ? type : function->result.type;
    if (function->result.kind == Slot::Kind::kArray) result = Type::ArrayOf(type);
    if (function->parameters.back().kind == Slot::Kind::kAny && picks) result = TypeId::kInt32;
    for (const std::string distinct : {"", "DISTINCT "}) {
      if (const std::optional<QueryPair> sql = Written(name, type, distinct)) {
        const bool sorts = picks || name == "median" || name == "percentile_cont";
        calls.try_emplace(sql->weir, Call{*sql, type, result, sorts || !distinct.empty()});
      }
    }
  }
  std::vector<Call> all;
  for (const auto& [sql, call] : calls) all.push_back(call);
  return all;
}

// `ours` is missing where Weir met an error. The differences allowed are those that the docs list.
bool Agree(const Call& call, const std::optional<std::string>& ours, const PostgresAnswer& theirs) {
  const auto is_float = [](Type t) { return t.id == TypeId::kFloat32 || t.id == TypeId::kFloat64; };
  const bool rounds = is_float(call.result) && call.sql.weir.find("min") == std::string::npos &&
                      call.sql.weir.find("max") == std::string::npos;
  // PostgreSQL's working may overflow where the result would not.
  if (!theirs.ok()) return !ours || rounds;
  const std::optional<std::string>& exact = theirs.rows[0][0];
  if (ours == Printable(exact)) return true;
  if (!exact || ours == "NULL") return false;

  Arena arena;
  const RowResult<Datum> wanted = ParseDatum(*exact, call.result, arena);
  if (!wanted || !ours) return (!wanted && !ours) || (rounds && *exact == "NaN");
  std::string narrowed;
  AppendText(*wanted, narrowed);
  if (ours == narrowed) return true;
  if (rounds || (call.any_spelling && call.result.id == TypeId::kNumeric)) {
    const long double tolerance = call.argument.id == TypeId::kFloat32 ? 1e-6 : 1e-13;
    const long double number = std::stold(*exact);
    if (std::abs(std::stold(*ours) - number) <= (std::abs(number) + 1) * tolerance) return true;
  }
  const RowResult<Datum> got = ParseDatum(*ours, call.result, arena);
  return call.any_spelling && got && Compare(*got, *wanted) == 0;
}

TEST(PostgresAggregatesTest, EveryAggregateGivesWhatPostgresDoesOnEveryType) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  constexpr int kGroups = 16;
  constexpr int kKept = 56;  // Later rows take the place of earlier ones, in the second query.
  PostgresServer postgres;
  for (uint64_t seed = 1; seed <= Seeds(1); ++seed) {
    RandomValues random(seed);
    for (size_t column = 1; column < RandomSql::schema().size(); column += 2) {
      const Type type = RandomSql::schema()[column].type;
      Twins twins(postgres, fmt::format("(id integer, v {})", ToString(type)), "", {});
      const std::vector<Call> calls = CallsOn(type);
      const std::string inputs[] = {
          fmt::format("(SELECT * FROM s WHERE id >= {}) plain", kKept),
          fmt::format("(SELECT max(id) AS id, arg_max(v, id) AS v FROM s GROUP BY s.id % {}) last",
                      kKept)};
      for (size_t i = 0; i < 2 * calls.size(); ++i) {
        twins.Register(i, fmt::format("SELECT id % {}, {} FROM {} GROUP BY 1", kGroups,
                                      calls[i / 2].sql.weir, inputs[i % 2]));
      }
      for (int id = 0; id < 2 * kKept;) {
        std::vector<TextRow> rows(kKept / 2);
        for (TextRow& row : rows) {
          row = {std::to_string(id++),
                 random.OneIn(8) ? std::nullopt : std::optional(random.Value(type))};
        }
        twins.Insert(rows);
      }

      for (size_t i = 0; i < calls.size(); ++i) {
        const Call& call = calls[i];
        EXPECT_EQ(
            twins.Theirs(fmt::format("SELECT pg_typeof({}) = '{}'::regtype FROM s WHERE false",
                                     call.sql.postgres, ToString(call.result))),
            Lines{"t"})
            << call.sql.weir << " of " << ToString(type);
        for (int group = 0; group < kGroups; ++group) {
          const std::string rows = fmt::format("{} WHERE id % {} = {}", inputs[0], kGroups, group);
          const PostgresAnswer theirs =
              postgres.Ask("SELECT " + call.sql.postgres + " FROM " + rows);
          for (const size_t query : {2 * i, (2 * i) + 1}) {
            std::optional<std::string> ours;
            for (const std::string& line : twins.Ours(query)) {
              if (std::stoi(line) == group) ours = line.substr(line.find(',') + 1);
            }
            EXPECT_TRUE(Agree(call, ours, theirs))
                << call.sql.weir << " of " << ToString(type)
                << (query % 2 == 0 ? "" : ", retracting") << ": "
                << twins.Theirs("SELECT array_agg(v::text) FROM " + rows)[0]
                << "\n  Weir:       " << ours.value_or("error") << "\n  PostgreSQL: "
                << (theirs.ok() ? Printable(theirs.rows[0][0]) : theirs.message);
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace weir::testing
