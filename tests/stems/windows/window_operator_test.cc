#include "stems/windows/window_operator.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/types/array.h"
#include "core/types/datetime.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

enum Input : uint32_t { kKey, kTime, kValue, kFloat, kDecimal };
enum Aggregate : uint32_t { kCount, kSum, kMax, kAverage, kList, kAggregates };

const std::vector<Type> kTypes = {TypeId::kInt64, TypeId::kTimestampTz, TypeId::kInt32,
                                  TypeId::kFloat64, TypeId::kNumeric};

struct Row {
  IntakeId intake = 0;
  std::optional<int64_t> key;
  int64_t time = 0;
  std::optional<int32_t> value;
};

// A value in each of its columns. Neighbouring decimals round to the same float.
Value ValueAs(uint32_t column, int32_t value) {
  if (column == kValue) return Value::Of(value);
  if (column == kFloat) return Value::Of(value * 1.0);
  return Value::Of(Numeric::Of((__int128{1} << 55) + value));
}

AggregateCall Call(Text name, std::vector<uint32_t> arguments) {
  for (const Function* function : AggregateOverloads(name)) {
    if (function->parameters.size() != arguments.size()) continue;
    const bool list = name == "array_agg";
    const bool typed = !arguments.empty() && function->parameters[0].kind == Slot::Kind::kExact;
    if (typed && function->parameters[0].type != kTypes[arguments[0]]) continue;
    const Type result =
        function->result.kind == Slot::Kind::kExact ? function->result.type : kTypes[arguments[0]];
    return {.function = static_cast<const AggregateFunction*>(function),
            .type = list ? Type::ArrayOf(kTypes[arguments[0]]) : result,
            .arguments = arguments};
  }
  throw std::invalid_argument(std::string(name));
}

// The member, the key, and the window's start and end.
using Place = std::tuple<MemberId, std::optional<int64_t>, int64_t, int64_t>;
// By aggregate, each as numbers: none for NULL.
using Values = std::map<uint32_t, std::vector<double>>;
using Results = std::map<Place, Values>;

std::vector<double> Numbers(Datum datum) {
  if (datum.is_null()) return {};
  if (datum.type() == TypeId::kInt64) return {static_cast<double>(datum.As<int64_t>())};
  if (datum.type() == TypeId::kInt32) return {static_cast<double>(datum.As<int32_t>())};
  if (datum.type() == TypeId::kFloat64) return {datum.As<double>()};
  std::vector<double> times;
  const auto array = datum.As<Array>();
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    times.push_back(static_cast<double>(ElementAt(array, i).As<TimestampTz>().micros));
  }
  return times;
}

// Runs an operator beside a model that keeps every row for every member.
class Trial {
 public:
  Trial() {
    for (const AggregateCall& call :
         {Call("count", {}), Call("sum", {kValue}), Call("max", {kValue}), Call("avg", {kFloat}),
          Call("array_agg", {kTime})}) {
      operator_->AddAggregate(call);
    }
  }

  MemberId Add(WindowMember member) {
    MemberId id = 0;
    while (members_.contains(id)) ++id;
    member.newest = newest_;
    operator_->AddMember(id, member);
    members_[id].spec = member;
    return id;
  }

  void Drop(MemberId id) {
    operator_->DropMember(id);
    const IntakeId intake = members_[id].spec.intake;
    members_.erase(id);
    if (Takes(intake)) return;
    operator_->Settle();
    stem_->Forget({&intake, 1});
    restored_->Forget({&intake, 1});
  }

  // One SteM lives on, and another is restored before every step if `restore`.
  void Step(std::vector<Row> rows, const StepTime& time, bool restore = true) {
    operator_->Settle();
    if (restore) Restore();
    std::erase_if(rows, [&](const Row& row) { return !Takes(row.intake); });
    for (const Row& row : rows) Remember(row);
    const auto emitted = Feed(*stem_, rows, time);
    ASSERT_EQ(Feed(*restored_, rows, time), emitted);
    ASSERT_TRUE(std::ranges::is_sorted(emitted, {}, [](auto& row) { return get<3>(row.first); }));
    Results results(emitted.begin(), emitted.end());
    ASSERT_EQ(results.size(), emitted.size());
    emitted_ += emitted.size();
    for (const auto& [place, values] : Expect(time.frontier())) {
      const auto found = results.find(place);
      ASSERT_TRUE(found != results.end() || !Wanted(place, values))
          << testing::PrintToString(std::pair(place, values));
      if (found == results.end()) continue;
      ASSERT_EQ(found->second, values) << testing::PrintToString(place);
      results.erase(found);
    }
    ASSERT_EQ(results, Results());
  }

  std::vector<MemberId> members() const {
    std::vector<MemberId> ids;
    for (const auto& [id, member] : members_) ids.push_back(id);
    return ids;
  }
  const Stem& stem() const { return *stem_; }
  size_t emitted() const { return emitted_; }

 private:
  struct Member {
    WindowMember spec;
    std::map<std::pair<int64_t, std::optional<int64_t>>, std::vector<Row>> windows;
  };

  bool Takes(IntakeId intake) const {
    return std::ranges::any_of(members_, [&](auto& m) { return m.second.spec.intake == intake; });
  }

  void Restore() {
    std::string saved;
    ByteWriter out(saved);
    restored_->Save(out);
    restored_ = operator_->MakeStem();
    ByteReader in(saved);
    restored_->Load(in);
    EXPECT_TRUE(in.empty());
  }

  static bool InRange(const WindowMember::Range& range, const Row& row) {
    if (!row.value) return false;
    const int order =
        Compare(ValueAs(range.column, *row.value).datum(), range.constant.datum(), {});
    return order == 0 ? range.inclusive : (order > 0) == range.above;
  }

  void Remember(const Row& row) {
    newest_ = std::max(newest_, row.time);
    for (auto& [id, member] : members_) {
      const WindowMember& spec = member.spec;
      if (spec.intake != row.intake || (spec.range && !InRange(*spec.range, row))) continue;
      for (int64_t start = spec.window.FirstOpenStart(row.time); start <= row.time;
           start = spec.window.NextStart(start)) {
        if (start > spec.newest) member.windows[{start, row.key}].push_back(row);
      }
    }
  }

  static Values Summarize(const WindowMember& member, std::vector<Row> rows) {
    std::ranges::stable_sort(rows, {},
                             [&](auto& row) { return member.window.PaneOf(row.time).start; });
    Values all{{kCount, {static_cast<double>(rows.size())}}};
    double sum = 0;
    double max = -HUGE_VAL;
    double count = 0;
    for (const Row& row : rows) {
      all[kList].push_back(static_cast<double>(row.time));
      if (!row.value) continue;
      sum += *row.value;
      max = std::max<double>(max, *row.value);
      ++count;
    }
    if (count > 0) all.insert({{kSum, {sum}}, {kMax, {max}}, {kAverage, {sum / count}}});
    Values values;
    for (const uint32_t aggregate : member.aggregates) values[aggregate] = all[aggregate];
    return values;
  }

  Results Expect(int64_t frontier) {
    Results results;
    for (auto& [id, member] : members_) {
      while (!member.windows.empty()) {
        const auto& [start, key] = member.windows.begin()->first;
        const int64_t end = member.spec.window.EndOf(start);
        if (end > frontier) break;
        results[{id, key, start, end}] = Summarize(member.spec, member.windows.begin()->second);
        member.windows.erase(member.windows.begin());
      }
    }
    return results;
  }

  bool Wanted(const Place& place, const Values& values) const {
    const std::optional<WindowMember::Guard>& guard = members_.at(get<0>(place)).spec.guard;
    if (!guard) return true;
    const std::vector<double>& value = values.at(guard->aggregate);
    if (value.empty()) return false;
    return guard->above ? value[0] >= guard->threshold : value[0] <= guard->threshold;
  }

  static void Insert(Stem& stem, const std::vector<Row>& rows) {
    Arena arena;
    Changes changes{.rows = {.size = static_cast<uint32_t>(rows.size())}};
    std::vector<Vector>& columns = changes.rows.columns;
    for (const Type type : kTypes) columns.push_back(Vector::Allocate(type, rows.size(), arena));
    std::vector<IntakeId> intakes;
    for (uint32_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      intakes.push_back(row.intake);
      for (Vector& column : columns) column.SetState(i, RowState::kNull);
      if (row.key) columns[kKey].Set(i, *row.key);
      columns[kTime].Set(i, TimestampTz{row.time});
      if (!row.value) continue;
      for (const uint32_t column : {kValue, kFloat, kDecimal}) {
        const Value value = ValueAs(column, *row.value);
        columns[column].Set(i, value.datum());
      }
    }
    changes.owners = intakes;
    stem.Insert(changes);
  }

  std::vector<std::pair<Place, Values>> Feed(Stem& stem, const std::vector<Row>& rows,
                                             const StepTime& time) const {
    std::vector<std::pair<Place, Values>> emitted;
    if (!rows.empty()) Insert(stem, rows);
    if (rows.empty() && stem.due() > time.frontier()) return emitted;
    stem.Advance(time, [&](const Changes& changes) {
      const std::vector<Vector>& columns = changes.rows.columns;
      for (uint32_t row = 0; row < changes.rows.size; ++row) {
        std::optional<int64_t> key;
        if (columns[0].state(row) == RowState::kValue) key = columns[0].Get<int64_t>(row);
        Values values;
        for (const uint32_t aggregate : members_.at(changes.owners[row]).spec.aggregates) {
          values[aggregate] = Numbers(columns[3 + aggregate].GetDatum(row));
        }
        emitted.emplace_back(Place(changes.owners[row], key, columns[1].Get<int64_t>(row),
                                   columns[2].Get<int64_t>(row)),
                             values);
      }
    });
    return emitted;
  }

  std::unique_ptr<WindowOperator> operator_ = WindowOperator::Make(kTime, {kTypes, 1});
  std::unique_ptr<Stem> stem_ = operator_->MakeStem();
  std::unique_ptr<Stem> restored_ = operator_->MakeStem();
  std::map<MemberId, Member> members_;
  int64_t newest_ = kBeginningOfTime;
  size_t emitted_ = 0;
};

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  int32_t Below(size_t limit) { return static_cast<int32_t>(random_() % limit); }
  bool OneIn(size_t n) { return Below(n) == 0; }

  // If `picky`, it nearly always has a guard, and one that few windows pass.
  WindowMember Member(bool picky) {
    static const std::vector<std::pair<int64_t, int64_t>> kShapes = {
        {1, 1}, {10, 10}, {7, 7}, {60, 60}, {2, 10}, {4, 10}, {10, 3}, {1, 90}, {12, 60}};
    const auto [slide, size] = kShapes[Below(kShapes.size())];
    const auto measure = static_cast<uint32_t>(Below(kList));
    WindowMember member{.intake = static_cast<IntakeId>(Below(2)),
                        .window = Window::Hop({.micros = slide}, {.micros = size}),
                        .aggregates = {measure}};
    if (OneIn(3)) member.aggregates.push_back(Below(kAggregates));
    if (OneIn(2)) {
      const uint32_t column = OneIn(3) ? kValue + Below(3) : kValue;
      member.range = {column, !OneIn(5), !OneIn(5), ValueAs(column, Below(20) - 5)};
    }
    if (picky && !OneIn(30)) {
      member.guard = {measure, true, 8.0 + Below(measure == kSum ? 50 : 8)};
    } else if (!OneIn(4)) {
      const int32_t threshold = Below(measure == kSum ? 100 : 20) - 5;
      member.guard = {measure, !OneIn(4), static_cast<double>(threshold)};
    }
    return member;
  }

  std::vector<Row> Rows(size_t count, int64_t from, size_t spread) {
    std::vector<Row> rows(count);
    for (Row& row : rows) {
      row = {.intake = static_cast<IntakeId>(Below(2)), .time = from + Below(spread)};
      if (!OneIn(4)) row.key = OneIn(6) ? 1 : 0;
      if (!OneIn(20)) row.value = Below(OneIn(6) ? 22 : 10) - 6;
    }
    return rows;
  }

 private:
  std::mt19937_64 random_;
};

TEST(WindowOperatorTest, AgreesWithAModel) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Trial trial;
    const bool waits_for_the_end = seed % 5 == 0;
    const bool picky = seed % 3 != 0;
    const size_t members = 1 + dice.Below(20);
    int64_t now = -100;
    for (int step = 0; step < 50; ++step) {
      while (trial.members().size() < members) trial.Add(dice.Member(picky));
      const std::vector<Row> rows =
          dice.Rows(dice.Below(seed % 7 == 0 ? 80 : 10), now, seed % 2 == 0 ? 5 : 40);
      now += dice.OneIn(30) ? 1'000'000'000'000 : dice.Below(8);
      ASSERT_NO_FATAL_FAILURE(
          trial.Step(rows, {.watermark = waits_for_the_end ? kBeginningOfTime : now}));
      if (dice.OneIn(6)) trial.Add(dice.Member(picky));
      while (!trial.members().empty() && dice.OneIn(5)) {
        trial.Drop(trial.members()[dice.Below(trial.members().size())]);
      }
    }
    ASSERT_NO_FATAL_FAILURE(trial.Step({}, {.ended = true}));
    EXPECT_EQ(trial.stem().due(), kEndOfTime);
  }
}

TEST(WindowOperatorTest, ALongWindowBesideAShortOneHoldsLittle) {
  Dice dice(1);
  Trial trial;
  trial.Add({.window = Window::Instant(), .aggregates = {kMax}, .guard = {{kMax, true, 14}}});
  for (const int64_t slide : {4000, 9000, 12000}) {
    trial.Add({.window = Window::Hop({.micros = slide}, {.micros = 9000}),
               .aggregates = {kCount, kSum},
               .guard = {{kCount, true, 1500}}});
  }
  size_t early = 0;
  for (int64_t now = 0; now < 30'000; now += 100) {
    ASSERT_NO_FATAL_FAILURE(
        trial.Step(dice.Rows(100, now, 100), {.watermark = now + 100}, now % 1000 == 0));
    if (now < 6000) early = std::max(early, trial.stem().bytes());
    ASSERT_LT(trial.stem().bytes(), 2 * early);
  }
  trial.Step({}, {.ended = true});
}

TEST(WindowOperatorTest, GuardsRuleWindowsOut) {
  Trial trial;
  for (const double threshold : {5, 6, 7}) {
    trial.Add({.window = Window::Hop({.micros = 5}, {.micros = 10}),
               .aggregates = {kSum},
               .guard = {{kSum, true, threshold}}});
  }
  trial.Step({{.time = 0, .value = 3}, {.time = 5, .value = 3}}, {.ended = true});
  EXPECT_EQ(trial.emitted(), 2);
}

TEST(WindowOperatorTest, ClosesWindowsAtBothEndsOfTime) {
  Trial trial;
  trial.Add({.window = Window::Hop({.days = 10}, {.days = 30}), .aggregates = {kCount}});
  trial.Add({.window = Window::Tumble({.months = 12}, "Europe/Berlin"), .aggregates = {kCount}});
  trial.Step({{.time = kFirstMicros}, {.time = kLastMicros}}, {.ended = true});
  EXPECT_EQ(trial.emitted(), 8);
}

TEST(WindowOperatorTest, FreesStateAsTimePassesAndMembersGo) {
  Trial trial;
  const size_t empty = trial.stem().bytes();
  const MemberId member =
      trial.Add({.window = Window::Tumble({.micros = 10}), .aggregates = {kCount}});
  std::vector<Row> rows;
  for (int64_t key = 0; key < 20'000; ++key) rows.push_back({.key = key});
  trial.Step(rows, {});
  const size_t full = trial.stem().bytes();
  size_t measured = 0;
  trial.stem().Measure({&measured, 1});
  EXPECT_GT(measured, full / 4);
  EXPECT_LE(measured, full);

  trial.Step({{.time = 10}}, {.watermark = 10});
  EXPECT_LT(trial.stem().bytes(), full / 100);
  trial.Drop(member);
  EXPECT_EQ(trial.stem().bytes(), empty);
}

}  // namespace
}  // namespace weir
