// Random queries with OVER, ranks, DISTINCT ON and LIMIT, fed over several steps, against
// PostgreSQL running each on the same rows.

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "core/types/datetime.h"
#include "tests/engine/session.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using Texts = std::vector<std::string>;

constexpr int kSteps = 6;
constexpr int kRowsPerStep = 20;
constexpr int kQueries = 400;

struct TestColumn {
  std::string name;
  std::string type;
  Texts values;
  Texts distances;  // For RANGE.
};

const Texts kSpans = {"interval '0'",      "interval '6 hours'", "interval '1 day'",
                      "interval '5 days'", "interval '1 month'", "interval '1 month -29 days'"};
// Besides `n`, which tells the rows apart, and the event time `ts`. Sums of these floats are exact.
const std::vector<TestColumn> kColumns = {
    {"k", "text", {"a", "b", "a rather long key, number 1", "a rather long key, number 2"}, {}},
    {"i",
     "bigint",
     {"-3", "0", "1", "2", "5", "9223372036854775807", "-9223372036854775808"},
     {"0", "1", "4", "9223372036854775807"}},
    {"d",
     "numeric",
     {"-1.50", "0.00", "0.25", "1.75", "2.00", "NaN", "Infinity", "10000000000000000.25",
      "10000000000000000.50"},
     {"0", "0.25", "2", "'Infinity'"}},
    {"f",
     "float8",
     {"-2.5", "0", "0.5", "1", "3", "NaN", "Infinity", "-Infinity"},
     {"0", "0.5", "2.5", "'Infinity'"}},
    {"born",
     "date",
     {"2024-01-31", "2024-02-29", "2024-03-01", "2024-03-31", "infinity", "-infinity"},
     kSpans},
    {"span", "interval", {"-1 day", "6 hours", "12 hours", "2 days", "1 mon"}, kSpans},
};

// What a query reads. All have the columns of the stream.
struct Input {
  std::string weir;
  std::string postgres;
  std::string key;  // That it must be partitioned by.
  bool changes = false;
};

const std::string kGroups =
    "(SELECT n % 17 AS n, max(ts) AS ts, max(k) AS k, min(i) AS i, sum(d) AS d, max(f) AS f, "
    "min(born) AS born, sum(span) AS span FROM s GROUP BY 1 HAVING count(*) <> 3) g";
const std::vector<Input> kInputs = {
    {"s", "s"},
    {"s", "s"},
    {kGroups, kGroups, "", true},
    {"tumble(s, ts, interval '7 days')",
     "(SELECT *, date_bin('7 days', ts, '1970-01-01') AS window_start FROM s) w", "window_start"},
};

struct Query {
  std::string On(const std::string& from) const {
    return absl::StrReplaceAll(sql, {{"$input", from}});
  }

  std::string sql;
  const Input* input = nullptr;
  bool waits = false;  // It is complete only at the end of the input.
};

class RandomQueries {
 public:
  explicit RandomQueries(RandomValues& random) : random_(random) {}

  Query Next() {
    input_ = &random_.Pick(kInputs);
    const bool windows = !input_->key.empty();
    switch (random_.Below(6)) {
      case 0:
        return {Ranked(), input_, windows};
      case 1:
        return {random_.OneIn(3) ? DistinctOn() : Limited(), input_, windows};
      default:
        return {Over(), input_, !input_->changes};
    }
  }

 private:
  std::string Pick(const Texts& choices) { return random_.Pick(choices); }
  std::string AnyColumn() { return random_.OneIn(7) ? "ts" : random_.Pick(kColumns).name; }
  std::string Direction() {
    return Pick({"", " DESC"}) + Pick({"", "", " NULLS FIRST", " NULLS LAST"});
  }
  std::string Order() {
    return AnyColumn() + Direction() + (random_.OneIn(3) ? ", " + AnyColumn() + Direction() : "");
  }
  std::string Partition() {
    Texts keys;
    if (!input_->key.empty()) keys.push_back(input_->key);
    if (!random_.OneIn(3)) keys.push_back(Pick({"k", "k", "n % 3", "f", "k, i > 0"}));
    return keys.empty() ? "" : "PARTITION BY " + absl::StrJoin(keys, ", ");
  }

  std::string Frame(const std::string& unit, const Texts& distances) {
    const Texts kinds = {"UNBOUNDED PRECEDING", "{} PRECEDING", "CURRENT ROW", "{} FOLLOWING",
                         "UNBOUNDED FOLLOWING"};
    const auto bound = [&](int64_t kind) {
      if (distances.empty()) return kinds[kind % 2 == 0 ? kind : 2];
      return fmt::format(fmt::runtime(kinds[kind]), Pick(distances));
    };
    const int64_t start = random_.Below(4);
    const int64_t end = std::max(start, 1 + random_.Below(4));
    return fmt::format("{} BETWEEN {} AND {}", unit, bound(start), bound(end));
  }

  // Gives the same whatever the order of peers.
  std::string BlindCall() {
    return Pick({"count(*)", "count(f)", "sum(i)", "sum(d)", "sum(f)", "avg(n)", "min(k)", "max(f)",
                 "min(born)", "sum(span)", "bool_or(i > 1)", "sum(n) FILTER (WHERE f > 0)",
                 "rank()", "dense_rank()", "percent_rank()", "cume_dist()"});
  }
  std::string OrderedCall() {
    return Pick({"row_number()", "lag($)", "lead($)", "lag($, 3)", "lag($, 0)", "lag(n, -2, -n)",
                 "lead(k, 2, 'none')", "lag(d, 2, i)", "first_value($)", "last_value($)",
                 "nth_value($, 3)", "ntile(4)", "ntile(100)", "array_agg(n)",
                 "string_agg(k, '/')"});
  }

  std::string Call(const std::string& partition, const TestColumn& key,
                   const std::string& direction) {
    const std::string order = "ORDER BY " + key.name + direction;
    if (random_.OneIn(12)) return fmt::format("{} OVER ({})", BlindCall(), partition);
    if (random_.OneIn(2)) {
      return fmt::format("{} OVER ({} {} {})", BlindCall(), partition, order,
                         random_.OneIn(5) ? "" : Frame("RANGE", key.distances));
    }
    const std::string call = random_.OneIn(3) ? BlindCall() : OrderedCall();
    return fmt::format("{} OVER ({} {}, n {})", absl::StrReplaceAll(call, {{"$", AnyColumn()}}),
                       partition, order,
                       random_.OneIn(5) ? "" : Frame("ROWS", {"0", "1", "2", "7", "1000"}));
  }

  std::string Over() {
    const bool in_time = random_.OneIn(2);
    const TestColumn key =
        in_time ? TestColumn{.name = "ts", .distances = kSpans} : random_.Pick(kColumns);
    const std::string direction = in_time && !random_.OneIn(8) ? "" : Direction();
    const std::string partition = Partition();
    Texts calls;
    for (int64_t call = random_.Below(3); call >= 0; --call) {
      calls.push_back(fmt::format("{} AS c{}", Call(partition, key, direction), call));
    }
    return fmt::format("SELECT n, {} FROM $input", absl::StrJoin(calls, ", "));
  }

  std::string Ranked() {
    const std::string ranking = Pick({"row_number", "rank", "dense_rank"});
    return fmt::format(
        "SELECT n{} FROM (SELECT *, {}() OVER ({} ORDER BY {}{}) AS r FROM $input) t WHERE r {}",
        Pick({"", ", r", ", k, r"}), ranking, Partition(), Order(),
        ranking == "row_number" ? ", n" : "",
        Pick({"= 1", "= 2", "<= 3", "< 3", "< 1", "<= 40", "BETWEEN 2 AND 5"}));
  }

  std::string DistinctOn() {
    const std::string key =
        Pick({"k", "f", "k, born"}) + (input_->key.empty() ? "" : ", " + input_->key);
    return fmt::format("SELECT DISTINCT ON ({0}) n, d FROM $input ORDER BY {0}, {1}, n", key,
                       Order());
  }

  // Some give many identical rows.
  std::string Limited() {
    const std::string count = Pick({"1", "1", "2", "7", "50"});
    const std::string offset = Pick({"", "", " OFFSET 1", " OFFSET 9"});
    if (random_.OneIn(3)) {
      return fmt::format("SELECT n FROM $input ORDER BY {}{} FETCH FIRST {} ROWS WITH TIES",
                         Order(), random_.OneIn(2) ? "" : ", n" + offset, count);
    }
    const std::string column = random_.OneIn(2) ? "n" : AnyColumn();
    return fmt::format("SELECT {0} FROM $input ORDER BY {1}, {0} {2}", column, Order(),
                       random_.OneIn(10) ? "OFFSET 3" : "LIMIT " + count + offset);
  }

  RandomValues& random_;
  const Input* input_ = nullptr;
};

// Times go from January to April, a little out of order, and often tie.
void InsertStep(int step, RandomValues& random, PostgresServer& postgres, Session& weir) {
  Texts tuples;
  std::string csv;
  for (int n = step * kRowsPerStep; n < (step + 1) * kRowsPerStep; ++n) {
    std::string time;
    const int64_t ticks = (n * 2) + random.Below(8);
    AppendText(Timestamp{ParseTimestamp("2026-01-25")->micros + (ticks * 7 * kMicrosPerHour)},
               time);
    std::string tuple = fmt::format("{}, '{}'", n, time);
    csv += fmt::format("{},{}", n, time);
    for (const TestColumn& column : kColumns) {
      const bool null = random.OneIn(8);
      const std::string& value = random.Pick(column.values);
      tuple += null ? ", NULL" : ", '" + value + "'";
      csv += null ? "," : ",\"" + value + "\"";
    }
    tuples.push_back("(" + tuple + ")");
    csv += '\n';
  }
  postgres.Execute("INSERT INTO s VALUES " + absl::StrJoin(tuples, ", "));
  weir.Insert("s", csv, "format = 'csv', header = false");
}

void Check(uint64_t seed, PostgresServer& postgres) {
  std::string columns = "n integer, ts timestamptz";
  for (const TestColumn& column : kColumns) columns += ", " + column.name + " " + column.type;
  postgres.Execute("DROP TABLE IF EXISTS s; CREATE TABLE s (" + columns + ")");
  Session weir({.threads = 2});
  weir.Execute("CREATE STREAM s (" + columns + ") WITH (event_time = 'ts', lateness = '56 hours')");

  RandomValues random(seed);
  RandomQueries generator(random);
  std::vector<Query> queries;
  for (int i = 0; i < kQueries; ++i) {
    const Query& query = queries.emplace_back(generator.Next());
    weir.Execute(fmt::format("CREATE QUERY q{} AS {}", i, query.On(query.input->weir)));
  }
  for (int step = 0; step < kSteps; ++step) {
    InsertStep(step, random, postgres, weir);
    if (step == kSteps / 2) weir.Restart();
    const bool last = step == kSteps - 1;
    if (last) weir.EndInput();
    for (int i = 0; i < kQueries; ++i) {
      const Query& query = queries[i];
      if (query.waits && !last) continue;
      ASSERT_EQ(weir.Rows(fmt::format("q{}", i)),
                SortedRows(postgres, query.On(query.input->postgres)))
          << "seed " << seed << ", step " << step << ": " << query.On(query.input->weir);
    }
  }
}

TEST(PostgresOverTest, OrderedQueriesGiveTheRowsThatPostgresDoes) {
  if (!PostgresServer::IsInstalled()) GTEST_SKIP() << PostgresServer::kNotInstalled;
  PostgresServer postgres;
  for (const uint64_t seed : {1, 2}) Check(seed, postgres);
}

}  // namespace
}  // namespace weir::testing
