#include "tests/support/random_aggregates.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace weir {
namespace {

constexpr const char* kKeys[] = {"k", "zone", "tier", "flag", "n % 2"};
constexpr const char* kExactNumbers[] = {"n", "big", "price", "n * price"};
constexpr const char* kNumbers[] = {"n", "big", "price", "f", "n + k"};
constexpr const char* kAnything[] = {"n", "big", "price", "f", "word", "ts", "tier"};

QueryPair Both(const std::string& sql) { return {sql, sql}; }

// Puts each side of `inner` for the $ in that side of `outer`.
QueryPair Fill(const QueryPair& outer, const QueryPair& inner) {
  return {absl::StrReplaceAll(outer.weir, {{"$", inner.weir}}),
          absl::StrReplaceAll(outer.postgres, {{"$", inner.postgres}}),
          outer.windowed || inner.windowed};
}

}  // namespace

std::vector<TextRow> RandomAggregates::Rows(size_t count) {
  std::vector<TextRow> rows;
  while (rows.size() < count) {
    second_ += random_.OneIn(40) ? 25 : random_.Below(2);
    const int64_t second = second_ + random_.Below(10);
    TextRow row = {
        std::to_string(next_id_++),
        fmt::format("2026-03-01 {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60),
        std::to_string(random_.Below(4)),
        std::string(1, static_cast<char>('a' + random_.Below(3))),
        fmt::format("{}.5", random_.Below(3)),
        std::to_string(random_.Below(20) - 5),
        std::to_string((random_.Below(1000) - 300) * 900'719'925'474'099),
        fmt::format("{}.{:02}", random_.Below(30), random_.Below(100)),
        fmt::format("{}", static_cast<double>(random_.Below(400) - 100) / 4),
        random_.OneIn(4) ? "f" : "t",
        fmt::format("w{}", random_.Below(12))};
    for (size_t column = 2; column < row.size(); ++column) {
      if (random_.OneIn(12)) row[column].reset();
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

QueryPair RandomAggregates::Query() {
  if (random_.OneIn(2)) return Grouped(Windows());
  QueryPair input = Both("s");
  if (random_.OneIn(4)) {
    const int64_t age = 5 + random_.Below(60);
    input = {fmt::format("(SELECT * FROM s WHERE ts > now() - interval '{} s') recent", age),
             fmt::format("(SELECT * FROM s WHERE ts > (SELECT max(ts) FROM s) - interval '{}' - "
                         "interval '{} s') recent",
                         kLateness, age)};
  }
  for (int64_t depth = random_.Below(3); depth > 0; --depth) input = Changing(input);
  return Grouped(input);
}

// A relation with the columns of its input, and rows that are taken back.
QueryPair RandomAggregates::Changing(const QueryPair& input) {
  const int64_t groups = 2 + random_.Below(40);
  if (random_.OneIn(3)) {
    return Fill(
        Both(fmt::format("(SELECT id, ts, k, zone, tier, n, big, price, f, flag, word FROM "
                         "(SELECT *, row_number() OVER (PARTITION BY id % {} ORDER BY id DESC) "
                         "AS place FROM $) ranked WHERE place <= {}) latest",
                         groups, 1 + random_.Below(2))),
        input);
  }
  return Fill(
      Both(fmt::format(
          "(SELECT max(id) AS id, max(ts) AS ts, count(*)::int % 4 AS k, zone, max(tier) AS tier, "
          "sum(n)::int AS n, min(big) AS big, sum(price) AS price, sum(f) AS f, bool_and(flag) AS "
          "flag, min(word) AS word FROM $ GROUP BY id % {}, zone{}) totals",
          groups, random_.OneIn(3) ? " HAVING " + Having() : "")),
      input);
}

QueryPair RandomAggregates::Windows() {
  constexpr int64_t kSlides[] = {5, 10, 20, 30, 60};
  const int64_t slide = random_.Pick(kSlides);
  if (random_.OneIn(6)) {
    const int64_t gap = 1 + random_.Below(12);
    return {
        fmt::format("session(s, ts, interval '{} s', zone)", gap),
        fmt::format(
            "(SELECT *, min(ts) OVER w AS window_start, max(ts) OVER w + interval '{0} s' AS "
            "window_end FROM (SELECT *, count(*) FILTER (WHERE opens) OVER (PARTITION BY zone "
            "ORDER BY ts) AS run FROM (SELECT *, ts >= lag(ts) OVER (PARTITION BY zone ORDER BY "
            "ts) + interval '{0} s' AS opens FROM s) a) b WINDOW w AS (PARTITION BY zone, run)) c",
            gap),
        true};
  }
  const int64_t size =
      random_.OneIn(2) ? slide : (slide * (1 + random_.Below(4))) + (5 * random_.Below(2));
  return {
      size == slide ? fmt::format("tumble(s, ts, interval '{} s')", size)
                    : fmt::format("hop(s, ts, interval '{} s', interval '{} s')", slide, size),
      fmt::format(
          "(SELECT * FROM (SELECT s.*, date_bin('{0} s', ts, 'epoch') - back * interval '{0} s' "
          "AS window_start FROM s, generate_series(0, {1} / {0}) back) a, LATERAL (SELECT "
          "window_start + interval '{1} s' AS window_end) b WHERE ts < window_end) c",
          slide, size),
      true};
}

QueryPair RandomAggregates::Grouped(const QueryPair& input) {
  std::vector<std::string> keys;
  for (const char* key : kKeys) {
    if (random_.OneIn(4)) keys.emplace_back(key);
  }
  std::vector<std::string> outputs = keys;
  std::vector<std::string> grouping = keys;
  if (!keys.empty() && random_.OneIn(3)) {
    constexpr const char* kSets[] = {"ROLLUP ($)", "CUBE ($)", "GROUPING SETS ($, (), ($))"};
    const std::string list = fmt::format("{}", fmt::join(keys, ", "));
    grouping = {absl::StrReplaceAll(random_.Pick(kSets), {{"$", list}})};
    outputs.push_back(fmt::format("grouping({})", list));
  }
  if (input.windowed) {
    grouping.emplace_back(input.weir.starts_with("session") ? "window_start, window_end, zone"
                                                            : "window_start, window_end");
    outputs.emplace_back("window_start, window_end");
  }

  QueryPair query = Both("SELECT ");
  for (const std::string& output : outputs) query = Fill(Both("$" + output + ", "), query);
  for (int64_t left = 1 + random_.Below(3); left > 0; --left) {
    const QueryPair aggregate = Aggregate();
    query.weir += aggregate.weir + (left > 1 ? ", " : "");
    query.postgres += aggregate.postgres + (left > 1 ? ", " : "");
  }
  std::string rest = " FROM $";
  if (!random_.OneIn(3)) rest += " WHERE " + Condition();
  if (!grouping.empty()) rest += fmt::format(" GROUP BY {}", fmt::join(grouping, ", "));
  if (random_.OneIn(2)) rest += " HAVING " + Having();
  return Fill({query.weir + rest, query.postgres + rest}, input);
}

QueryPair RandomAggregates::Aggregate() {
  const std::string distinct = random_.OneIn(5) ? "DISTINCT " : "";
  const std::string condition = random_.OneIn(5) ? Condition() : "";
  const std::string filter = condition.empty() ? "" : fmt::format(" FILTER (WHERE {})", condition);
  const auto call = [&](const char* name, const std::string& arguments) {
    return fmt::format("{}({}{}){}", name, distinct, arguments, filter);
  };
  const auto within = [&](const char* head, const char* column) {
    return fmt::format("{} WITHIN GROUP (ORDER BY {}{}){}", head, column,
                       random_.OneIn(3) ? " DESC" : "", filter);
  };
  // Most are light, as they are in use: those are the ones that windows share most.
  switch (random_.Below(random_.OneIn(2) ? 5 : 14)) {
    case 0:
      return Both("count(*)" + filter);
    case 1:
      return Both(call("sum", random_.Pick(kNumbers)));
    case 2:
      return Both(call("avg", random_.Pick(kNumbers)));
    case 3:
      return Both(call(random_.OneIn(2) ? "min" : "max", random_.Pick(kAnything)));
    case 4:
      return Both(call("count", random_.Pick(kAnything)));
    case 5:
      return Both(call(random_.OneIn(2) ? "bool_and" : "bool_or", "flag"));
    case 6:
      return Both(call(random_.OneIn(2) ? "var_pop" : "stddev", random_.OneIn(2) ? "n" : "price"));
    case 7:
      return Both(call("array_agg", distinct.empty() ? "n ORDER BY word DESC, id" : "n"));
    case 8:
      return Both(call("string_agg", "word, '/' ORDER BY word DESC"));
    case 9:
      return Both(within("percentile_cont(0.25)", "f"));
    case 10:
      return Both(within("percentile_disc(ARRAY[0.1, 0.9])", random_.Pick(kAnything)));
    case 11:
      return Both(within("mode()", random_.Pick(kAnything)));
    case 12:
      return {"median(n)" + filter, "percentile_cont(0.5) WITHIN GROUP (ORDER BY n)" + filter};
    default:
      const char* value = random_.Pick(kExactNumbers);
      return {fmt::format("arg_max({}, id){}", value, filter),
              fmt::format("(array_agg({} ORDER BY id DESC){})[1]", value, filter)};
  }
}

std::string RandomAggregates::Condition() {
  constexpr const char* kComparisons[] = {">", ">=", "<", "<=", ">", "<>"};
  const auto term = [&]() -> std::string {
    switch (random_.Below(7)) {
      case 0:
      case 1:
        return fmt::format("k = {}", random_.Below(4));
      case 2:
        return fmt::format("zone = '{:c}'", static_cast<char>('a' + random_.Below(3)));
      case 3:
        return random_.OneIn(2) ? "tier = 1.50" : "word IN ('w1', 'w2', 'w3') IS NOT TRUE";
      case 4:
        return fmt::format("price {} {}.5", random_.Pick(kComparisons), random_.Below(30));
      case 5:
        return fmt::format("f {} {}", random_.Pick(kComparisons), random_.Below(50));
      default:
        return fmt::format("n {} {}", random_.Pick(kComparisons), random_.Below(12));
    }
  };
  std::string condition = term();
  while (random_.OneIn(2)) condition += (random_.OneIn(5) ? " OR " : " AND ") + term();
  return condition;
}

std::string RandomAggregates::Having() {
  constexpr const char* kMeasures[] = {
      "count(*)",   "count(*)", "sum(n)",     "avg(n)",
      "max(price)", "min(f)",   "avg(price)", "count(DISTINCT word)"};
  constexpr const char* kComparisons[] = {">", ">", ">=", "<", "<=", "="};
  const std::string having = fmt::format("{} {} {}", random_.Pick(kMeasures),
                                         random_.Pick(kComparisons), 1 + random_.Below(8));
  return random_.OneIn(5) ? having + (random_.OneIn(2) ? " AND " : " OR ") + Having() : having;
}

}  // namespace weir
