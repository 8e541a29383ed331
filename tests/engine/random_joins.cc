#include "tests/engine/random_joins.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace weir::testing {
namespace {

std::string Between(const std::string& text, const std::string& left, const std::string& right) {
  return absl::StrReplaceAll(text, {{"$l", left}, {"$r", right}});
}

}  // namespace

std::string RandomJoins::Query(size_t most_inputs) {
  aliases_ = 0;
  prefers_bounds_ = Below(3) == 0;
  const size_t inputs = 2 + Below(most_inputs - 1);
  const std::string select = Below(8) == 0 ? SetOperation(inputs) : Select(inputs);
  return absl::StrReplaceAll(
      random_.Pick({"$", "$", "$", "$", "SELECT k, w FROM ($) j WHERE v > # OR v IS NULL",
                    "SELECT k, count(*) AS n, sum(v) AS s, max(w) AS w FROM ($) j GROUP BY k"}),
      {{"$", select}});
}

std::string RandomJoins::Row(int second) {
  const int time = second + static_cast<int>(Below(3));
  const std::string key = Below(7) == 0 ? "NULL" : std::to_string(Below(5));
  return fmt::format("'2026-01-01 00:{:02}:{:02}',{},", time / 60, time % 60, key) +
         random_.Pick({"#,'@'", "#,'@'", "#,'@'", "#,'@ long enough to be stored apart'",
                       "NULL,'@'", "#,NULL"});
}

std::string RandomJoins::Relation(size_t inputs) {
  if (inputs > 1) return "(" + (Below(4) == 0 ? SetOperation(inputs) : Select(inputs)) + ")";
  if (Below(prefers_bounds_ ? 8 : 2) > 0) return random_.Pick({"@"});
  return random_.Pick(
      {"(SELECT * FROM @ WHERE v > #)", "(SELECT ts, k::bigint AS k, v + 1 AS v, w FROM @)",
       "(SELECT max(ts) AS ts, k, count(*)::int AS v, min(w) AS w FROM @ GROUP BY k)",
       "(SELECT min(ts) AS ts, count(*)::int % 5 AS k, v, max(w) AS w FROM @ GROUP BY v)",
       "(SELECT max(ts) AS ts, max(v) % 5 AS k, min(v) AS v, w FROM @ GROUP BY w)",
       "(SELECT * FROM @ ORDER BY v, ts, k, w LIMIT 4)",
       "(SELECT ts, e AS k, v, w FROM @, unnest(ARRAY[k, v]) e)",
       "(SELECT ts, k, e AS v, w FROM @ LEFT JOIN unnest(ARRAY[k, v]) e ON e > #)"});
}

std::string RandomJoins::SetOperation(size_t inputs) {
  const size_t on_left = 1 + Below(inputs - 1);
  const std::string columns =
      random_.Pick({"ts, k, v, w", "NULL::timestamptz AS ts, k, v % 2 AS v, 'a'::text AS w",
                    "NULL::timestamptz AS ts, k, 1 AS v, w"});
  std::string sql = fmt::format("SELECT {} FROM {} x ", columns, Relation(on_left));
  sql += random_.Pick({"UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"});
  return sql + fmt::format(" SELECT {} FROM {} y", columns, Relation(inputs - on_left));
}

std::string RandomJoins::Select(size_t inputs) {
  std::vector<std::string> aliases = {NewAlias()};
  const auto some_alias = [&] { return aliases[Below(aliases.size())]; };
  const auto take_inputs = [&] {
    const size_t taken = inputs > 1 && Below(4) == 0 ? 2 : 1;
    inputs -= taken;
    return taken;
  };
  std::string from = Relation(inputs > 2 ? take_inputs() : (--inputs, 1)) + " " + aliases[0];
  std::string where = "true";
  std::string value;
  while (inputs > 0) {
    const std::string left = some_alias();
    if (Below(3) > 0) {
      const std::string kind = random_.Pick({"INNER", "LEFT", "LEFT", "RIGHT", "FULL"});
      aliases.push_back(NewAlias());
      from += fmt::format(" {} JOIN {} {} ON ", kind, Relation(take_inputs()), aliases.back());
      from += Condition(left, aliases.back(), kind == "FULL" || aliases_ > 2);
    } else if (const std::string test = Subquery(left, take_inputs()); Below(4) > 0) {
      where += fmt::format(" AND ({}{})", test,
                           Between(random_.Pick({"", "", "", " OR $l.v = #"}), left, ""));
    } else {
      value += fmt::format(" + CASE {} WHEN true THEN 1 WHEN false THEN 2 ELSE 3 END", test);
    }
  }
  const std::string left = some_alias();
  const std::string right = some_alias();
  where += random_.Pick({"", "", "", "", " AND $l.v > #", " AND $r.k IS NULL", " AND $l.w <> '@'",
                         " AND ($l.v < # OR $r.v IS NULL)"});
  const std::string columns = random_.Pick(
      {"$l.ts, $l.k, $r.w, $r.v", "$r.ts, coalesce($l.k, $r.k) AS k, $l.w, $r.v",
       "$l.ts, $r.k, $l.w || $r.w AS w, coalesce($l.v, 7)", "$l.ts, $l.k, $l.w, $l.v"});
  return Between(fmt::format("SELECT {}{} AS v FROM {} WHERE {}", columns, value, from, where),
                 left, right);
}

std::string RandomJoins::Subquery(const std::string& outer, size_t inputs) {
  const std::string inner = NewAlias();
  const std::string from = Relation(inputs) + " " + inner;
  const std::string on = Condition(outer, inner, false);
  const std::string form = random_.Pick(
      {"EXISTS (SELECT FROM $from WHERE $on)", "NOT EXISTS (SELECT FROM $from WHERE $on)",
       "EXISTS (SELECT FROM $from WHERE $on)", "NOT EXISTS (SELECT FROM $from WHERE $on)",
       "$l.k IN (SELECT $r.k FROM $from WHERE $r.v > #)",
       "$l.v IN (SELECT $r.v FROM $from WHERE $on)",
       "$l.k NOT IN (SELECT $r.k FROM $from WHERE $r.v = #)",
       "$l.v NOT IN (SELECT $r.v FROM $from WHERE $on)",
       "$l.v >= ALL (SELECT $r.v FROM $from WHERE $on)",
       "$l.v < ANY (SELECT $r.k FROM $from WHERE $r.w = '@')",
       "$l.v > (SELECT count(*) FROM $from WHERE $r.k = $l.k)",
       "$l.v = (SELECT max($r.v) FROM $from)"});
  return absl::StrReplaceAll(form, {{"$l", outer}, {"$r", inner}, {"$from", from}, {"$on", on}});
}

std::string RandomJoins::Condition(const std::string& left, const std::string& right,
                                   bool needs_equality) {
  std::string text = needs_equality || Below(4) > 0
                         ? random_.Pick({"$l.k = $r.k", "$l.k = $r.k", "$l.k = $r.k", "$r.v = $l.k",
                                         "$l.k = $r.k AND $l.w = $r.w", "$l.k + 1 = $r.k"})
                         : random_.Pick({"$l.k IS NOT DISTINCT FROM $r.k", "$l.v < $r.k",
                                         "$r.v = #", "($l.k = $r.k OR $l.v = $r.v)"});
  text += random_.Pick({"", "", "", " AND $l.v < $r.v", " AND $l.v + $r.v > #", " AND $l.v > #",
                        " AND $r.v < #", " AND $l.w <> $r.w", " AND $l.ts <= $r.ts"});
  if (prefers_bounds_ || Below(8) == 0) {
    text += random_.Pick(
        {" AND $r.ts BETWEEN $l.ts AND $l.ts + interval '# seconds'",
         " AND $r.ts > $l.ts - interval '# seconds' AND $r.ts < $l.ts + interval '1# seconds'",
         " AND $l.ts - $r.ts BETWEEN interval '2 seconds' AND interval '# seconds'",
         " AND $r.ts = $l.ts + interval '1 second'"});
  }
  return Between(text, left, right);
}

}  // namespace weir::testing
