// The eddy against plain evaluation of each filter on its own.

#include "eddy/eddy.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <set>

#include "core/expressions/evaluate.h"
#include "core/types/codec.h"
#include "queries/planner.h"
#include "tests/support/random_filters.h"

namespace weir {
namespace {

using testing::RandomFilters;

enum class Verdict : uint8_t { kNo, kFails, kMatches };

// The definition: AND is the least of its parts' verdicts, and OR the greatest.
std::vector<Verdict> Judge(const Expr& filter, bool negated, const Batch& batch) {
  if (filter.IsCallOf("not")) return Judge(*filter.arguments[0], !negated, batch);
  if (filter.kind == Expr::Kind::kAnd || filter.kind == Expr::Kind::kOr) {
    const bool all = (filter.kind == Expr::Kind::kAnd) != negated;
    std::vector verdicts(batch.size, all ? Verdict::kMatches : Verdict::kNo);
    for (const ExprPtr& part : filter.arguments) {
      std::ranges::transform(
          verdicts, Judge(*part, negated, batch), verdicts.begin(),
          [all](Verdict a, Verdict b) { return all ? std::min(a, b) : std::max(a, b); });
    }
    return verdicts;
  }
  Arena arena;
  const Vector values = Evaluate(filter, {.size = batch.size, .columns = batch.columns}, arena);
  std::vector verdicts(batch.size, Verdict::kNo);
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (IsError(values.state(row))) verdicts[row] = Verdict::kFails;
    if (values.state(row) == RowState::kValue && values.Get<bool>(row) != negated)
      verdicts[row] = Verdict::kMatches;
  }
  return verdicts;
}

// A stream, its grouped filter, and what has been added to it.
class Bench : private StreamNames {
 public:
  using Row = std::vector<std::optional<std::string>>;

  Bench(const std::string& columns, size_t merge_limit,
        std::optional<uint64_t> route_seed = std::nullopt)
      : filters_(merge_limit), eddy_(filters_, route_seed) {
    stream_ =
        std::get<CreateStream>(planner_.PlanStatement("CREATE STREAM s (" + columns + ")", *this))
            .definition;
  }

  void Add(const std::string& sql) {
    const ExprPtr filter =
        std::get<SelectPlan>(planner_.PlanStatement("SELECT 1 FROM s WHERE " + sql, *this))
            .branches[0]
            .filter;
    ASSERT_TRUE(live_.try_emplace(filters_.Add(filter), sql, filter).second)
        << "a live slot was given out again";
  }
  void Drop(size_t position) {
    const auto query = std::next(live_.begin(), static_cast<ptrdiff_t>(position));
    filters_.Drop(query->first);
    live_.erase(query);
  }
  void Maintain(const Batch& sample) {
    filters_.Maintain([&](uint32_t, absl::FunctionRef<void(const Batch&)> take) {
      if (sample.size > 0) take(sample);
    });
  }
  void Settle(const Batch& sample) {
    for (filters_.AwaitRebuild(); filters_.NeedsMaintenance(); filters_.AwaitRebuild())
      Maintain(sample);
  }

  Batch MakeBatch(uint32_t size, const std::function<Row()>& make_row) {
    Batch batch = {.size = size};
    for (const Column& column : stream_.schema)
      batch.columns.push_back(Vector::Allocate(column.type, size, arena_));
    for (uint32_t row = 0; row < size; ++row) {
      const Row texts = make_row();
      for (size_t i = 0; i < texts.size(); ++i) {
        batch.columns[i].Set(
            row, texts[i] ? *ParseDatum(arena_.Copy(*texts[i]), stream_.schema[i].type, arena_)
                          : Datum());
      }
    }
    return batch;
  }

  uint64_t Misses(const Batch& batch) {
    return eddy_.Route(batch, [](auto, auto&) {});
  }

  // Returns how often each verdict was due.
  std::map<Verdict, size_t> Check(const Batch& batch) {
    std::map<QuerySlot, std::vector<Verdict>> got;
    for (const auto& [slot, query] : live_) got[slot].resize(batch.size);
    uint32_t last_row = 0;
    eddy_.Route(batch, [&](std::span<const LineageWord> matches,
                           std::vector<RowFailure>& failures) {
      for (const LineageWord& word : matches) {
        word.ForEachSlot([&](QuerySlot slot) {
          EXPECT_LE(std::exchange(last_row, word.row), word.row);
          EXPECT_EQ(std::exchange(got.at(slot)[word.row], Verdict::kMatches), Verdict::kNo);
        });
      }
      for (const RowFailure& failure : failures) {
        EXPECT_EQ(std::exchange(got.at(failure.slot)[failure.row], Verdict::kFails), Verdict::kNo);
      }
    });
    std::array<size_t, 3> counts = {};
    for (const auto& [slot, query] : live_) {
      const std::vector<Verdict> want = Judge(*query.second, /*negated=*/false, batch);
      EXPECT_TRUE(got[slot] == want) << query.first;
      for (const Verdict verdict : want) ++counts[static_cast<size_t>(verdict)];
    }
    return {{Verdict::kFails, counts[1]}, {Verdict::kMatches, counts[2]}};
  }

  size_t size() const { return live_.size(); }
  const GroupedFilter& filters() const { return filters_; }

 private:
  const StreamDefinition* Find(std::string_view /*name*/) override { return &stream_; }
  std::vector<std::string_view> List() const override { return {}; }

  Planner planner_;
  StreamDefinition stream_;
  GroupedFilter filters_;
  Eddy eddy_;
  std::map<QuerySlot, std::pair<std::string, ExprPtr>> live_;
  Arena arena_;
};

TEST(EddyTest, FiltersOfBareEqualitiesAreDecidedByOneLookup) {
  std::mt19937 random(1);
  Bench bench("a text, b integer, c bigint", /*merge_limit=*/1024);
  const auto text = [&] { return fmt::format("a rather long name {}", random() % 150); };
  const auto number = [&] { return std::to_string(random() % 6); };
  for (int i = 0; i < 400; ++i) {
    bench.Add(fmt::format("a = '{}'", text()));
    bench.Add(fmt::format("b = {} AND a = '{}'", number(), text()));
    bench.Add(fmt::format("a = '{}' AND c = {} AND b = {}", text(), number(), number()));
    if (i % 20 == 0) bench.Add(fmt::format("a = '{}' AND c > {}", text(), number()));
    if (i % 20 == 0) bench.Add("a = 'a rather long name 7'");
  }
  const auto or_null = [&](std::string value) {
    return random() % 9 == 0 ? std::nullopt : std::optional(std::move(value));
  };
  const Batch rows = bench.MakeBatch(
      300, [&] { return Bench::Row{or_null(text()), or_null(number()), or_null(number())}; });
  bench.Maintain(rows);
  EXPECT_EQ(bench.filters().SegmentOf(2).points.ColumnsOf(2).size(), 3);
  EXPECT_GT(bench.Check(rows)[Verdict::kMatches], 500);

  for (int i = 0; i < 100; ++i) bench.Drop(random() % bench.size());
  EXPECT_GT(bench.Check(rows)[Verdict::kMatches], 500);
}

class EddyPropertyTest : public ::testing::TestWithParam<uint64_t> {};

TEST_P(EddyPropertyTest, AgreesWithUnindexedEvaluationWhileQueriesComeAndGo) {
  const uint64_t seed = GetParam();
  RandomFilters random(seed, /*fallible=*/true);
  Bench bench(RandomFilters::ColumnDefinitions(), /*merge_limit=*/seed % 3 == 0 ? 1024 : 4,
              seed % 2 == 0 ? std::optional(seed) : std::nullopt);
  const auto rows = [&](uint32_t size) {
    return bench.MakeBatch(size, [&] { return random.Row(); });
  };

  std::map<Verdict, size_t> seen;
  for (int round = 0; round < 14 && !HasFailure(); ++round) {
    for (size_t left = round == 4 ? 900 : std::array{1, 3, 20, 100}[random.Below(4)]; left > 0;
         --left)
      bench.Add(random.Filter());
    for (size_t left = random.Below(bench.size() / 2 + 1); left > 0; --left)
      bench.Drop(random.Below(bench.size()));
    bench.Maintain(rows(std::array{0, 1, 300}[random.Below(3)]));
    if (random.Below(2) == 0) bench.filters().AwaitRebuild();
    for (const uint32_t size : {1, 70}) {
      for (const auto& [verdict, count] : bench.Check(rows(size))) seen[verdict] += count;
    }
  }
  EXPECT_GT(seen[Verdict::kMatches], 1000);
  EXPECT_GT(seen[Verdict::kFails], 10);

  while (bench.size() > 0) bench.Drop(0);
  bench.Settle(rows(1));
  EXPECT_EQ(bench.filters().terms().size(), 0);
  EXPECT_EQ(bench.filters().terms().dictionary().size(), 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, EddyPropertyTest, ::testing::Range<uint64_t>(0, 12));

TEST(EddyTest, TestsMoreClausesThanItHasDoneBits) {
  Bench bench("n integer", 1024);
  std::string filter = "n >= 0";
  for (int divisor = 2; divisor < 200; ++divisor)
    filter += fmt::format(" AND n % {} <> 0", divisor);
  bench.Add(filter);
  int next = 0;
  const Batch batch = bench.MakeBatch(400, [&] { return Bench::Row{std::to_string(next++)}; });
  bench.Maintain(batch);
  EXPECT_EQ(bench.Check(batch)[Verdict::kMatches], 1 + 32);  // 1, and the primes from 200 to 400.
}

struct Narrowing {
  std::string name;
  std::function<std::string(size_t)> filter;
};

class NarrowingTest : public ::testing::TestWithParam<Narrowing> {};

// Counts, not times: a row meets only a few of the queries that it does not match.
TEST_P(NarrowingTest, RowMeetsFewOfTenThousandQueries) {
  Bench bench(
      "k integer, x integer, y integer, name text, ip inet, price numeric, doc jsonb, tags text[]",
      1024);
  for (size_t i = 0; i < 10'000; ++i) bench.Add(GetParam().filter(i));
  std::mt19937 random(1);
  const auto make_row = [&] {
    const size_t k = random() % 20;
    const size_t n = random() % 10'000;
    return Bench::Row{std::to_string(k),
                      std::to_string((k * 1000) + (random() % 100)),
                      std::to_string(n),
                      fmt::format("the user-{}-name", n),
                      fmt::format("10.{}.{}.7", n / 256, n % 256),
                      fmt::format("{}.5", n),
                      fmt::format(R"({{"k": "{0}", "name": "user-{0}-"}})", n),
                      fmt::format("{{all,tag{}.}}", n)};
  };
  bench.Maintain(bench.MakeBatch(1000, make_row));
  const Batch batch = bench.MakeBatch(100, make_row);
  EXPECT_LT(bench.Misses(batch), 10 * batch.size);
  EXPECT_GT(bench.Check(batch)[Verdict::kMatches], 0);
}

INSTANTIATE_TEST_SUITE_P(
    Kinds, NarrowingTest,
    ::testing::Values(
        Narrowing{"Equality", [](size_t i) { return fmt::format("name = 'the user-{}-name'", i); }},
        Narrowing{"RangeWithinEquality",
                  [](size_t i) {
                    return fmt::format("k = {} AND x > {}", i % 20,
                                       (i % 20 * 1000) + 95 + (i / 20));
                  }},
        Narrowing{"Box",
                  [](size_t i) {
                    return fmt::format("x BETWEEN {0} AND {0} + 50 AND y BETWEEN {1} AND {1} + 20",
                                       i % 20 * 1000, i);
                  }},
        Narrowing{"Numeric",
                  [](size_t i) { return fmt::format("price > {} AND price < {}", i, i + 1); }},
        Narrowing{"Network",
                  [](size_t i) { return fmt::format("ip << '10.{}.{}.0/24'", i / 256, i % 256); }},
        Narrowing{"Substring", [](size_t i) { return fmt::format("name ILIKE '%USER-{}-%'", i); }},
        Narrowing{"Regex", [](size_t i) { return fmt::format("name ~ 'user-{}-[a-z]+$'", i); }},
        Narrowing{"Expression", [](size_t i) { return fmt::format("doc->>'k' = '{}'", i); }},
        Narrowing{"Containment",
                  [](size_t i) { return fmt::format(R"(doc @> '{{"name": "user-{}-"}}')", i); }},
        Narrowing{"Element", [](size_t i) { return fmt::format("'tag{}.' = ANY (tags)", i); }},
        Narrowing{"Tree",
                  [](size_t i) {
                    return fmt::format("NOT (k < 0 OR (y <> {0} AND name NOT LIKE '%-{0}-%'))", i);
                  }}),
    [](const auto& info) { return info.param.name; });

TEST(EddyTest, DoesNotRunAPatternOnEveryRowBecauseAFewQueriesShareIt) {
  Bench bench("name text", 1024);
  for (int i = 0; i < 2000; ++i) bench.Add(fmt::format("name LIKE '%user-{}'", i % 400));
  bench.Maintain(bench.MakeBatch(100, [] { return Bench::Row{"the user-7"}; }));
  for (const QuerySlot slot : {0, 7, 1999}) {
    for (const Tree::Path& path : bench.filters().SegmentOf(slot).tree.PathsTo(slot)) {
      EXPECT_THAT(path, ::testing::ElementsAre(::testing::Key(Access::kLiterals)));
    }
  }
}

TEST(EddyTest, PlansAgainOnceAQuietFeedHasGivenEnoughRows) {
  Bench bench("n integer", 1024);
  bench.Add("n = 1");
  bench.Maintain(bench.MakeBatch(1, [] { return Bench::Row{"0"}; }));
  const Batch batch = bench.MakeBatch(1000, [] { return Bench::Row{"0"}; });
  for (int i = 0; i < 5; ++i) bench.Misses(batch);
  bench.Settle(batch);
  EXPECT_EQ(bench.filters().SegmentOf(0).sampled_rows, batch.size);
}

TEST(EddyTest, IndexesAnotherColumnOnceTheDataDrifts) {
  Bench bench("a integer, b integer", 1024);
  for (int i = 0; i < 2000; ++i) bench.Add(fmt::format("a > {0} AND b > {0}", 100 + i));
  const Batch high_a = bench.MakeBatch(500, [] { return Bench::Row{"5000", "0"}; });
  const Batch high_b = bench.MakeBatch(500, [] { return Bench::Row{"0", "5000"}; });
  bench.Maintain(high_a);
  EXPECT_EQ(bench.Misses(high_a), 0);

  EXPECT_GT(bench.Misses(high_b), 0);
  bench.Settle(high_b);
  EXPECT_EQ(bench.Misses(high_b), 0);
}

}  // namespace
}  // namespace weir
