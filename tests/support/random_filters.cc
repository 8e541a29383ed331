#include "tests/support/random_filters.h"

#include <fmt/format.h>

namespace weir::testing {
namespace {

struct Pool {
  std::string column;
  std::string type;
  std::vector<std::string> values;
};

std::vector<std::string> Numbers(int from, int to, std::string_view suffix,
                                 std::vector<std::string> more) {
  for (int number = from; number <= to; ++number)
    more.push_back(fmt::format("{}{}", number, suffix));
  return more;
}

const std::vector<Pool>& Pools() {
  static const std::vector<Pool> pools = {
      {"i", "integer", Numbers(-20, 20, "", {})},
      {"j", "smallint", Numbers(0, 5, "", {})},
      {"big", "bigint",
       Numbers(-2, 2, "",
               {"9007199254740992", "9007199254740993", "9223372036854775807",
                "-9223372036854775808"})},
      {"x", "double precision",
       Numbers(-30, 30, ".5", {"0", "-0", "NaN", "Infinity", "-Infinity", "1e-300"})},
      {"y", "real", Numbers(-10, 10, ".1", {"0", "-0", "NaN"})},
      {"price", "numeric(12,2)", Numbers(-5, 5, ".25", {"0", "1", "1.00", "NaN", "9999999999.99"})},
      {"exact",
       "numeric",
       {"0", "1", "1.0", "1.00000000000000000001", "0.99999999999999999999", "-1",
        "12345678901234567.89", "12345678901234567.88", "NaN", "Infinity"}},
      {"word",
       "text",
       {"", "a", "A", "ab", "abcdefg", "abcdefgh", "abcdefghi", "abcdefgz", "web-1", "web-12",
        "web-123456", "é", "zebra", "12", "7"}},
      {"message",
       "text",
       {"", "disk full", "DISK Full", "line\ndisk error 42", "no space left on device",
        "Äpfel und Öl", "äpfel", "100% of a_b", "timeout after 30s", "\u212Aelvin", "kelvin",
        "user root logged in", "aaaaaaaaab"}},
      {"day",
       "date",
       {"1969-12-31", "1970-01-01", "2026-02-28", "2026-03-01", "infinity", "-infinity"}},
      {"ts",
       "timestamptz",
       {"1969-12-31 23:59:59+00", "2026-03-01 00:00:00+00", "2026-03-01 01:00:00+01",
        "2026-03-01 00:00:00.000001+00", "2026-07-01 12:00:00+00", "infinity"}},
      {"span",
       "interval",
       {"0", "1 day", "24 hours", "1 month", "30 days", "-5 minutes", "1 year"}},
      {"id",
       "uuid",
       {"00000000-0000-0000-0000-000000000000", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12", "ffffffff-ffff-ffff-ffff-ffffffffffff"}},
      {"ip",
       "inet",
       {"10.0.0.0/8", "10.1.2.3", "10.1.2.3/16", "10.1.0.0/16", "10.255.255.255", "11.0.0.0",
        "0.0.0.0/0", "::/0", "a00::1", "2001:db8::/32", "2001:db8::/64", "2001:db8::1",
        "2001:db8::100/120", "2001:db8::1ff", "2001:db8:0:1::1"}},
      {"flag", "boolean", {"true", "false"}},
      {"doc",
       "jsonb",
       {"{}", R"({"k": "v"})", R"({"k": "a longer value", "n": 1})",
        R"({"n": 1.0, "k": "a longer value"})", R"({"n": 5})", R"({"n": "x"})", "[1, 2]",
        R"(["red", "kind"])", R"({"kind": ["red", 1], "n": 10.0})", R"({"n": 0})",
        R"({"n": 2.5, "red": null})", "null"}},
      {"tags",
       "text[]",
       {"{}", "{a}", "{a,b}", "{b,NULL}", "{red}", "{blue,red}", "{r,ed}", "{Red,NULL}"}},
  };
  return pools;
}

const std::vector<std::string> kComparisons = {"=", "=", "<>", "<", "<=", ">", ">="};

}  // namespace

std::string RandomFilters::ColumnDefinitions() {
  std::vector<std::string> columns;
  for (const Pool& pool : Pools()) columns.push_back(pool.column + " " + pool.type);
  return fmt::to_string(fmt::join(columns, ", "));
}

std::vector<std::optional<std::string>> RandomFilters::Row() {
  std::vector<std::optional<std::string>> row;
  for (const Pool& pool : Pools())
    row.push_back(Below(12) == 0 ? std::nullopt : std::optional(OneOf(pool.values)));
  return row;
}

std::string RandomFilters::Filter() {
  const auto low = static_cast<int>(Below(40)) - 20;
  switch (Below(6)) {
    case 0:  // Many alike, so that the tree grows deep.
      return fmt::format("j = {} AND (x > {} OR x < {}) AND {}", Below(6), Below(30), low - 10,
                         Predicate());
    case 1:
      return fmt::format("i BETWEEN {} AND {} + {} AND x BETWEEN {} AND {}", low, low, Below(8),
                         Below(20), 5 + Below(25));
    default:
      return Tree(static_cast<int>(Below(4)));
  }
}

std::string RandomFilters::Tree(int depth) {
  if (depth == 0 || Below(5) == 0) return Predicate();
  if (Below(6) == 0) return fmt::format("NOT ({})", Tree(depth - 1));
  std::vector<std::string> parts(2 + Below(3));
  for (std::string& part : parts) part = Tree(depth - 1);
  return fmt::format("({})", fmt::join(parts, Below(5) < 3 ? " AND " : " OR "));
}

std::string RandomFilters::Predicate() {
  const size_t kind = Below(10);
  if (kind < 5) return Comparison();
  return kind < 7 ? Pattern() : Expression();
}

std::string RandomFilters::Comparison() {
  const Pool& pool = OneOf(Pools());
  const auto constant = [&] {
    return Below(25) == 0 ? "NULL" : fmt::format("'{}'", OneOf(pool.values));
  };
  const std::string negation = Pick({"", "", "NOT "});
  if (pool.type == "inet" && Below(4) != 0) {
    const std::string containment = Pick({"<<", "<<=", ">>", ">>=", "&&"});
    return Below(2) == 0 ? fmt::format("ip {} {}", containment, constant())
                         : fmt::format("{} {} ip", constant(), containment);
  }
  switch (Below(10)) {
    case 0:
      return fmt::format("{} {}BETWEEN {} AND {}", pool.column, negation, constant(), constant());
    case 1:
    case 2: {
      std::vector<std::string> items(1 + Below(Below(4) == 0 ? 14 : 3));
      for (std::string& item : items) item = constant();
      return fmt::format("{} {}IN ({})", pool.column, negation, fmt::join(items, ", "));
    }
    case 3:
      return fmt::format("{} IS {}NULL", pool.column, negation);
    case 4:
      return fmt::format("{} {} {}", constant(), OneOf(kComparisons), pool.column);
    case 5:
      return fmt::format("{} IS {}DISTINCT FROM {}", pool.column, Pick({"", "NOT "}), constant());
    default:
      return fmt::format("{} {} {}", pool.column, OneOf(kComparisons), constant());
  }
}

std::string RandomFilters::Pattern() {
  const std::string text =
      Pick({"message", "message", "message", "word", "lower(message)", "doc->>'k'"});
  const std::string piece =
      Pick({"disk", "DISK", "full", "sk f", "pfel", "Äpfel", "öl", "kelvin", "space left on",
            "aaab", "web-1", "abcdefg", "longer", "a", "30s"});
  switch (Below(5)) {
    case 0:
      return fmt::format("{} {} '{}{}{}'", text, Pick({"~", "~", "~*", "!~", "!~*"}),
                         Pick({"", "", "^", "(root )?"}), piece,
                         Pick({"", "$", " [a-m]+", "|timeout", ".*[0-9]", "?", "(ff)*"}));
    case 1:
      return Below(2) == 0 ? fmt::format("starts_with({}, '{}')", text, piece)
                           : fmt::format("strpos({}, '{}') {} {}", text, piece, OneOf(kComparisons),
                                         Below(3));
    default:
      return fmt::format(
          "{} {} '{}{}{}'", text, Pick({"LIKE", "LIKE", "ILIKE", "NOT LIKE", "NOT ILIKE"}),
          Pick({"%", "%", "", "_"}), piece, Pick({"%", "%", "", "%ll", "_%", "%\\%%"}));
  }
}

std::string RandomFilters::Containment() {
  const std::string tag = Pick({"red", "Red", "re", "blue", "a", "kind"});
  const std::string other = Pick({"blue", "k", "NULL", "longer"});
  switch (Below(7)) {
    case 0:
      return fmt::format("'{}' {} (tags)", tag, Pick({"= ANY", "= ANY", "<> ANY", "= ALL"}));
    case 1:
      return fmt::format("tags {} '{{{},{}}}'", Pick({"@>", "<@", "&&"}), tag, other);
    case 2:
      return fmt::format("'{{{}}}' {} tags", tag, Pick({"@>", "<@", "&&"}));
    case 3:
      return fmt::format("doc {} '{{{},{}}}'", Pick({"?|", "?&"}), tag, other);
    case 4:
      return fmt::format("doc ? '{}'", tag);
    case 5:
      return fmt::format("regexp_like(message, 'DISK {}', '{}')", Pick({"full", "F"}),
                         Pick({"i", "c", "x"}));
    default:
      return fmt::format(
          "doc {} '{}'", Pick({"@>", "@>", "<@"}),
          Pick({R"({"k": "a longer value"})", R"({"n": 1.00})", R"({"n": 10})", R"({"n": -0.0})",
                R"({"n": 2.50})", R"({"kind": []})", R"({"kind": ["red"]})", R"("red")", "[2]"}));
  }
}

std::string RandomFilters::Expression() {
  const std::string comparison = OneOf(kComparisons);
  const size_t number = Below(12);
  if (Below(4) == 0) return Containment();
  if (Below(12) == 0)
    return fmt::format("({}) IS {}", Comparison(),
                       Pick({"TRUE", "NOT TRUE", "FALSE", "NOT FALSE"}));
  switch (Below(fallible_ ? 14 : 10)) {
    case 0:
      return fmt::format("length(message) {} {}", comparison, number);
    case 1:
      return fmt::format("lower(word) {} '{}'", comparison, Pick({"a", "abcdefgh", "zebra"}));
    case 2:
      return fmt::format("doc->>'k' {} '{}'", comparison, Pick({"v", "a longer value"}));
    case 3:
      return fmt::format("i * j {} {}", comparison, number);
    case 4:
      return fmt::format("abs(i - {}) {} {}", Below(2000) / 10.0 - 100, comparison, number * 8);
    case 5:
      return fmt::format("i {} j + {}", comparison, number);
    case 6:
      return fmt::format("{} {} {}.5", Pick({"i", "big", "price", "y"}), comparison, number);
    case 7:
      return Pick({"flag", "NOT flag", "flag IS NOT TRUE", "true", "false", "NULL::boolean"});
    case 8:
      return Pick({"'a' = ANY (tags)", "'b' <> ALL (tags)", "doc ? 'n'", "i = ANY ('{}')",
                   "i > ALL ('{1,2}')"});
    case 9:
      return fmt::format("CASE WHEN j <> 0 THEN 12 / j END {} {}", comparison, number);
    case 10:
      return fmt::format("12 / j {} {}", comparison, number);
    case 11:
      return fmt::format("(doc->>'n')::numeric {} {}", comparison, number);
    case 12:
      return fmt::format("{} / i {} {}", Below(500), comparison, number);
    default:
      return fmt::format("(12 / j)::text || word LIKE '%{}a%'", number);
  }
}

}  // namespace weir::testing
