// Checks expressions against a real PostgreSQL: value, type, and whether there is an error.
// WEIR_ORACLE_SEEDS=n tries n seeds instead of the usual few.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "core/functions/registry.h"
#include "core/types/codec.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_sql.h"
#include "tests/support/sql_table.h"

namespace weir {
namespace {

constexpr size_t kRows = 24;
constexpr int kTreesPerSeed = 300;

using RowSet = std::set<uint32_t>;

// Where Weir fails although PostgreSQL makes something of nonsense, or lets a number wrap around.
bool IsStricter(std::string_view sql, RowState state) {
  using enum RowState;
  constexpr std::pair<std::string_view, RowState> kCalls[] = {
      {"age", kDatetimeOverflow},           {"make_interval", kDatetimeOverflow},
      {"to_char", kInvalidDatetime},        {"width_bucket", kOverflow},
      {"timezone", kUnknownZone},           {"make_timestamptz", kUnknownZone},
      {"date_trunc", kUnknownZone},         {"to_date", kInvalidTimeFormat},
      {"to_timestamp", kInvalidTimeFormat}, {"array_position", kInvalidArgument},
      {"to_char", kInvalidArgument}};
  for (const auto& [name, error] : kCalls) {
    if (state == error && sql.starts_with(fmt::format("\"{}\"", name))) return true;
  }
  const bool is_cast = !sql.ends_with(')');
  return is_cast && state == kInvalidDatetime;
}

// Where Weir gives the plain meaning to what PostgreSQL refuses.
bool IsMoreLenient(std::string_view sql, const PostgresAnswer& refusal) {
  const bool mixes_arrays =
      refusal.sqlstate == sqlstate::kUndefinedFunction && refusal.message.ends_with("[]");
  const bool rounds_float = refusal.sqlstate == sqlstate::kUndefinedFunction &&
                            (sql.starts_with("\"round\"") || sql.starts_with("\"trunc\""));
  return mixes_arrays || rounds_float || refusal.sqlstate == sqlstate::kAmbiguousFunction ||
         refusal.message.ends_with("input has type unknown") ||
         (sql.ends_with("::interval") && refusal.sqlstate == "22007");
}

// Whether a difference in one row is among those that docs/types.md lists.
bool IsKnownDifference(std::string_view sql, const PostgresAnswer& theirs, const Vector& ours,
                       uint32_t row) {
  const RowState state = ours.state(row);
  if (IsStricter(sql, state)) return true;
  // A bad pattern may or may not be noticed when another argument is NULL.
  if (theirs.sqlstate == "22025") return state == RowState::kNull;
  if (!theirs.ok()) return IsMoreLenient(sql, theirs);
  const std::optional<std::string>& exact = theirs.rows[0][0];
  if (!exact) return state == RowState::kInvalidRegex;

  // PostgreSQL's value may have more digits than a numeric holds.
  const Type type = ours.type();
  if (type.id != TypeId::kNumeric && type.element != TypeId::kNumeric) return false;
  Arena arena;
  Vector narrowed = Vector::Allocate(type, 1, arena);
  narrowed.Set(0, ParseDatum(*exact, type.WithoutModifier(), arena));
  return Show(narrowed, 0) == Show(ours, row);
}

class Comparison {
 public:
  Comparison(PostgresServer& postgres, const std::vector<TextRow>& rows)
      : postgres_(postgres), rows_(rows), table_(RandomSql::schema(), rows) {
    postgres_.Execute(fmt::format("DROP TABLE IF EXISTS t; CREATE TABLE t {}; INSERT INTO t {}",
                                  RandomSql::ColumnList(), RandomSql::ValuesList(rows)));
    for (const TextRow& type :
         postgres_.Execute("SELECT oid, format_type(oid, NULL) FROM pg_type")) {
      type_names_[std::stoul(*type[0])] = *type[1];
    }
  }

  // Checks the operands, and then the whole on the rows where they gave both sides the same value:
  // which failures surface depends on PostgreSQL's order of evaluation. Returns the rows where
  // the whole does too.
  RowSet Check(const SqlExpression& expression) {
    RowSet rows;
    for (uint32_t row = 0; row < rows_.size(); ++row) rows.insert(row);
    for (const SqlExpression& operand : expression.operands) {
      const RowSet agreed = Check(operand);
      std::erase_if(rows, [&](uint32_t row) { return !agreed.contains(row); });
    }
    return rows.empty() ? rows : CheckRows(expression.text, rows);
  }

  size_t values_agreed() const { return values_agreed_; }

 private:
  PostgresAnswer Select(const std::string& sql, const RowSet& rows) {
    return postgres_.Ask(
        fmt::format("SELECT {} FROM t WHERE id IN ({}) ORDER BY t.id", sql, fmt::join(rows, ",")));
  }

  RowSet CheckRows(const std::string& sql, RowSet rows) {
    ExprPtr expr;
    try {
      expr = table_.Plan(sql);
    } catch (const Error& error) {
      const PostgresAnswer answer = Select(sql, rows);
      const bool has_value = std::ranges::any_of(answer.rows, [](auto& row) { return !!row[0]; });
      EXPECT_TRUE(!has_value || error.code() == sqlstate::kNotSupported)
          << sql << "\n  refused: " << error.what();
      return {};
    }
    const Vector ours = table_.Evaluate(*expr);
    std::erase_if(rows, [&](uint32_t row) { return ours.state(row) == RowState::kValueTooLarge; });
    if (rows.empty()) return {};

    const PostgresAnswer all = Select(sql, rows);
    RowSet agreed;
    size_t index = 0;
    for (const uint32_t row : rows) {
      const PostgresAnswer one =
          all.ok() ? PostgresAnswer{.type_oids = all.type_oids, .rows = {all.rows[index++]}}
                   : Select(sql, {row});
      const std::string theirs =
          one.ok() ? one.rows[0][0].value_or("NULL") : "error: " + one.message;
      const bool failed = IsError(ours.state(row));
      if (one.ok() && TypeName(one.type_oids[0]) != ToString(expr->type.WithoutModifier())) {
        ADD_FAILURE() << sql << "\n  has type " << ToString(expr->type) << ", not "
                      << TypeName(one.type_oids[0]);
        return {};
      }
      if (one.ok() && !failed && theirs == Show(ours, row) &&
          one.rows[0][0].has_value() == (ours.state(row) == RowState::kValue)) {
        agreed.insert(row);
      } else if ((one.ok() || !failed) && !IsKnownDifference(sql, one, ours, row)) {
        ADD_FAILURE() << sql << Inputs(sql, row) << "\n  Weir:       " << Show(ours, row)
                      << "\n  PostgreSQL: " << theirs;
        return {};
      }
    }
    values_agreed_ += agreed.size();
    return agreed;
  }

  std::string TypeName(unsigned oid) const {
    std::string name = type_names_.at(oid);
    for (const auto& [suffix, ours] : {std::pair<Text, Text>{" without time zone", ""},
                                       {" with time zone", "tz"},
                                       {"character varying", "text"}}) {
      if (const size_t at = name.find(suffix); at != Text::npos)
        name.replace(at, suffix.size(), ours);
    }
    return name;
  }

  std::string Inputs(const std::string& sql, uint32_t row) const {
    std::string inputs;
    for (size_t column = 1; column < RandomSql::schema().size(); ++column) {
      const std::string& name = RandomSql::schema()[column].name;
      if (sql.find(name) == std::string::npos) continue;
      inputs += fmt::format("\n  {} = [{}]", name, rows_[row][column].value_or("NULL"));
    }
    return inputs;
  }

  PostgresServer& postgres_;
  const std::vector<TextRow>& rows_;
  SqlTable table_;
  std::map<unsigned, std::string> type_names_;
  size_t values_agreed_ = 0;
};

TEST(PostgresOracle, AgreesOnEveryDocumentedExample) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  const std::vector<TextRow> rows = RandomSql(0).Rows(1);
  Comparison comparison(postgres, rows);
  std::set<std::string_view> examples;
  for (const Function& function : Registry::Builtin().functions()) {
    if (function.doc.example.empty() || !examples.insert(function.doc.example).second) continue;
    EXPECT_FALSE(comparison.Check({std::string(function.doc.example)}).empty())
        << function.doc.example;
  }
}

TEST(PostgresOracle, AgreesOnTemplatesOfNumbers) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  const std::vector<TextRow> rows = RandomSql(0).Rows(1);
  Comparison comparison(postgres, rows);
  for (const Text number :
       {"0", "-0.001", "0.5", "-0.25", "2.675", "-12", "999.995", "1234567.5"}) {
    for (const Text type : {"integer", "numeric", "real", "float8"}) {
      for (const Text form : {"9", "000", "9.9", "0.00", "909.909", "$9,999,999.99", "9G000D00"}) {
        for (const Text trim : {"", "FM"}) {
          const std::string sql =
              fmt::format("to_char(({})::{}, '{}{}')", number, type, trim, form);
          EXPECT_FALSE(comparison.Check({sql}).empty()) << sql;
        }
      }
    }
  }
}

TEST(PostgresOracle, AgreesOnRandomExpressions) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  const char* wanted = std::getenv("WEIR_ORACLE_SEEDS");
  const int seeds = wanted == nullptr ? 2 : std::stoi(wanted);
  for (int seed = 1; seed <= seeds; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomSql random(seed);
    const std::vector<TextRow> rows = random.Rows(kRows);
    Comparison comparison(postgres, rows);
    for (const Function& function : Registry::Builtin().functions()) {
      if (!function.doc.internal) comparison.Check(random.Call(function, 1));
    }
    for (int i = 0; i < kTreesPerSeed; ++i) {
      comparison.Check(random.Expression(i % 4 == 0 ? TypeId::kBool : random.AnyType(), 3));
    }
    EXPECT_GT(comparison.values_agreed(), kTreesPerSeed * kRows);
  }
}

}  // namespace
}  // namespace weir
