// Joins that share their state while queries come and go, against nested loops.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

constexpr const char* kCsv = "format = 'csv', header = false";
constexpr const char* kStream =
    "CREATE STREAM s (ts timestamptz, id bigint, k integer, n integer, x double precision, "
    "m numeric(6,1)) WITH (event_time = 'ts', lateness = '5 seconds', epoch_unit = 's');";

struct Event {
  int second = 0;
  int id = 0;
  int k = 0;
  std::array<int, 3> values{};  // n, and then x and m in halves.
};

std::string Line(const Event& event) {
  return fmt::format("{},{},{},{},{},{}\n", event.second, event.id, event.k, event.values[0],
                     event.values[1] / 2.0, event.values[2] / 2.0);
}

struct Predicate {
  std::string sql;
  std::function<bool(const Event&)> holds;
};

Predicate RandomPredicate(std::string_view side, std::mt19937& random) {
  if (random() % 5 == 0) {
    const Predicate a = RandomPredicate(side, random);
    const Predicate b = RandomPredicate(side, random);
    if (random() % 2 == 0) {
      return {fmt::format("({} OR {})", a.sql, b.sql),
              [=](const Event& event) { return a.holds(event) || b.holds(event); }};
    }
    return {fmt::format("(NOT {} AND {})", a.sql, b.sql),
            [=](const Event& event) { return !a.holds(event) && b.holds(event); }};
  }
  const size_t column = random() % 3;
  const int constant = static_cast<int>(random() % 41) - 20;
  const size_t relation = random() % 5;
  // Arithmetic can fail, and so keeps an input out of the pool.
  const char* const name = std::array{random() % 8 == 0 ? "n + 0" : "n", "x", "m"}[column];
  return {fmt::format("{}.{} {} {}", side, name, std::array{"<", "<=", ">", ">=", "<>"}[relation],
                      column == 0 ? constant : constant / 2.0),
          [=](const Event& event) {
            const int value = event.values[column];
            return std::array{value<constant, value <= constant, value> constant, value >= constant,
                              value != constant}[relation];
          }};
}

struct JoinQuery {
  JoinQuery(std::string query_name, size_t first_event, std::mt19937& random)
      : name(std::move(query_name)),
        start(first_event),
        left(RandomPredicate("a", random)),
        right(RandomPredicate("b", random)),
        bounded(random() % 4 > 0),
        low(static_cast<int>(random() % 12) - 8),
        high(low + static_cast<int>(random() % 15)),
        shows_value(random() % 3 == 0) {}

  std::string Sql() const {
    const std::string bound = fmt::format(
        "AND b.ts BETWEEN a.ts + interval '{} s' AND a.ts + interval '{} s'", low, high);
    return fmt::format(
        "CREATE QUERY {} AS SELECT a.id, b.id AS other{} FROM s a JOIN s b ON a.k = b.k {} "
        "WHERE {} AND {};",
        name, shows_value ? ", b.n" : "", bounded ? bound : "", left.sql, right.sql);
  }

  std::vector<std::string> Expected(std::span<const Event> events) const {
    std::vector<std::string> rows;
    for (const Event& a : events.subspan(start)) {
      for (const Event& b : events.subspan(start)) {
        const int gap = b.second - a.second;
        if (a.k != b.k || (bounded && (gap < low || gap > high)) || !left.holds(a) ||
            !right.holds(b))
          continue;
        rows.push_back(fmt::format("{},{}", a.id, b.id) +
                       (shows_value ? fmt::format(",{}", b.values[0]) : ""));
      }
    }
    std::ranges::sort(rows);
    return rows;
  }

  std::string name;
  size_t start;
  Predicate left;
  Predicate right;
  bool bounded;
  int low;
  int high;
  bool shows_value;
};

TEST(SharedJoinsTest, EachQueryGetsItsOwnPairsWhileOthersComeAndGo) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed);
    Session session({.threads = 1 + (seed % 2)});
    session.Execute(kStream);
    std::vector<Event> events;
    std::vector<JoinQuery> queries;
    const auto drop = [&](size_t place) {
      const JoinQuery& query = queries[place];
      EXPECT_EQ(session.Rows(query.name), query.Expected(events)) << query.Sql();
      session.Execute("DROP QUERY " + query.name);
      queries.erase(queries.begin() + static_cast<ptrdiff_t>(place));
    };
    for (int step = 0, made = 0; step < 25; ++step) {
      for (size_t count = random() % (2 + (3 * seed)); count > 0; --count)
        session.Execute(
            queries.emplace_back(fmt::format("q{}", made++), events.size(), random).Sql());
      for (size_t count = random() % 3; count > 0 && !queries.empty(); --count)
        drop(random() % queries.size());
      std::string text;
      for (int i = 0; i < 12; ++i) {
        Event event = {100 + (2 * step) + static_cast<int>(random() % 5),
                       static_cast<int>(events.size()), static_cast<int>(random() % 9)};
        for (int& value : event.values) value = static_cast<int>(random() % 41) - 20;
        text += Line(events.emplace_back(event));
      }
      session.Insert("s", text, kCsv);
      if (random() % 6 == 0) session.Restart();
    }
    while (!queries.empty()) drop(0);
    EXPECT_EQ(session.engine().status().state_bytes, 0);
  }
}

std::string Within(std::string_view name, std::string_view bound,
                   std::string_view filter = "true") {
  return fmt::format(
      "CREATE QUERY {} AS SELECT a.id FROM s a JOIN s b ON a.k = b.k AND b.ts > a.ts AND "
      "b.ts <= a.ts + interval '{}' WHERE {};",
      name, bound, filter);
}

// Has one row a second, each with a key of its own, and n counting up.
size_t StateAfter(Session& session, int first, int count) {
  std::string text;
  for (int i = first; i < first + count; ++i) text += Line({i, i, i, {i, 0, 0}});
  session.Insert("s", text, kCsv);
  return session.engine().status().state_bytes;
}

size_t StateOf(const std::string& queries) {
  Session session;
  session.Execute(kStream + queries);
  return StateAfter(session, 0, 100'000);
}

TEST(SharedJoinsTest, StateShrinksToTheShortBoundOnceTheLongOneIsDropped) {
  Session session;
  session.Execute(kStream + Within("brief", "2 minutes") + Within("lengthy", "3 days"));
  const size_t with_both = StateAfter(session, 0, 100'000);
  session.Execute("DROP QUERY lengthy");
  EXPECT_LT(StateAfter(session, 100'000, 1), with_both / 10);
}

TEST(SharedJoinsTest, ManyQueriesStoreWhatTheWidestDoesAlone) {
  std::string many = Within("widest", "3 days", "a.n >= 0");
  for (int i = 1; i < 100; ++i)
    many += Within(fmt::format("q{}", i), fmt::format("{} minutes", i), fmt::format("a.n > {}", i));
  EXPECT_LT(StateOf(many), StateOf(Within("widest", "3 days", "a.n >= 0")) * 101 / 100);
}

TEST(SharedJoinsTest, OneQueryStoresOnlyRowsThatItCanUse) {
  EXPECT_LT(StateOf(Within("few", "3 days", "a.n BETWEEN 70000 AND 70100 AND b.n < 0")),
            StateOf(Within("every", "3 days")) / 20);
}

}  // namespace
}  // namespace weir::testing
