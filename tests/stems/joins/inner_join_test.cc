#include "stems/joins/inner_join.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/stems/twins.h"

namespace weir::testing {
namespace {

constexpr uint32_t kKey = 0;
constexpr uint32_t kTime = 3;
constexpr IntakeId kIntakes = 2;
const std::vector<Type> kTypes = {TypeId::kInt64, TypeId::kNumeric, TypeId::kText,
                                  TypeId::kTimestamp};

// The same for equal values.
std::string Canonical(const std::string& cell) { return cell == "1.00" ? "1" : cell; }

struct Kept {
  Row row;
  int64_t time = 0;
  uint64_t step = 0;
};

// A random join, its random input, and every combination by nested loops.
class RandomJoin {
 public:
  explicit RandomJoin(uint32_t seed) : random_(seed), rows_(2 + (seed % 3)) {
    const bool bounded = seed % 2 == 0;
    const uint32_t keys = Below(4) > 0 ? 1 : 0;
    for (uint32_t port = 0; port < ports(); ++port) {
      spec_.inputs.push_back({kTypes, keys, !bounded && Below(3) > 0});
      if (!bounded || port == 0) continue;
      const int64_t low = int64_t{Below(40)} - 30;
      spec_.bounds.push_back({{Below(port), kTime}, {port, kTime}, low, low + Below(50)});
    }
    for (uint32_t count = Below(ports()) + 1 - keys; count > 0; --count) {
      const uint32_t column = 1 + Below(2);
      const uint32_t first = Below(ports());
      spec_.equalities.push_back({{first, column}, {(first + 1) % ports(), column}});
      if (ports() > 2 && Below(3) == 0)
        spec_.equalities.back().push_back({(first + 2) % ports(), column});
    }
  }

  const InnerJoin& spec() const { return spec_; }

  std::vector<Row> NextStep(const StepTime& time) {
    std::vector<Row> changes;
    for (uint32_t count = Below(9); count > 0; --count) {
      const uint32_t port = Below(ports());
      std::vector<Kept>& rows = rows_[port];
      if (spec_.inputs[port].retracts && !rows.empty() && Below(5) < 2) {
        const auto taken = rows.begin() + Below(rows.size());
        changes.push_back(taken->row);
        changes.back().diff = -1;
        rows.erase(taken);
        continue;
      }
      const int64_t at = spec_.bounds.empty() ? 0 : time.watermark + Below(30);
      const Cells cells = {Pick({"1", "2"}), Pick({"1", "1.00", "2"}),
                           Pick({"short", "too long for a cell"}), TimeText(at)};
      changes.push_back({Below(kIntakes), cells, 1, port});
      rows.push_back({changes.back(), at, time.step});
    }
    return changes;
  }

  Bag Expected() const {
    Bag all;
    std::vector<const Kept*> chosen;
    Combine(chosen, all);
    return all;
  }

 private:
  uint32_t ports() const { return rows_.size(); }
  uint32_t Below(size_t limit) { return random_() % limit; }
  std::optional<std::string> Pick(const std::vector<std::string>& values) {
    if (Below(12) == 0) return std::nullopt;
    return values[Below(values.size())];
  }

  // As far as the chosen rows go.
  bool Meets(const std::vector<const Kept*>& chosen) const {
    const auto equal = [&](JoinColumn a, JoinColumn b) {
      if (std::max(a.port, b.port) >= chosen.size()) return true;
      const auto& left = chosen[a.port]->row.cells[a.column];
      const auto& right = chosen[b.port]->row.cells[b.column];
      return left && right && Canonical(*left) == Canonical(*right);
    };
    const auto last = static_cast<uint32_t>(chosen.size() - 1);
    bool meets = chosen[0]->row.intake == chosen[last]->row.intake &&
                 (spec_.inputs[0].keys == 0 || equal({0, kKey}, {last, kKey}));
    for (const auto& columns : spec_.equalities) {
      for (const JoinColumn column : columns) meets &= equal(columns[0], column);
    }
    for (const TimeBound& bound : spec_.bounds) {
      if (bound.to.port > last) continue;
      const int64_t gap = chosen[bound.to.port]->time - chosen[bound.from.port]->time;
      meets &= bound.low <= gap && gap <= bound.high;
    }
    return meets;
  }

  void Combine(std::vector<const Kept*>& chosen, Bag& all) const {
    if (chosen.size() == ports()) {
      Cells cells;
      for (const Kept* kept : chosen)
        cells.insert(cells.end(), kept->row.cells.begin(), kept->row.cells.end());
      if (!spec_.bounds.empty())
        cells.emplace_back(std::to_string(std::ranges::min(chosen, {}, &Kept::step)->step));
      for (const TimeBound& bound : spec_.bounds) {
        cells.emplace_back(
            std::to_string(chosen[bound.to.port]->time - chosen[bound.from.port]->time));
      }
      all.insert(LineOf(chosen[0]->row.intake, cells));
      return;
    }
    for (const Kept& kept : rows_[chosen.size()]) {
      chosen.push_back(&kept);
      if (Meets(chosen)) Combine(chosen, all);
      chosen.pop_back();
    }
  }

  std::mt19937 random_;
  InnerJoin spec_;
  std::vector<std::vector<Kept>> rows_;  // By port.
};

std::unique_ptr<InnerJoinOperator> MakeJoin(const InnerJoin& spec, const ProbeSettings& settings) {
  std::unique_ptr<InnerJoinOperator> op = InnerJoinOperator::Make(spec, settings);
  for (IntakeId intake = 0; intake < kIntakes; ++intake)
    op->AddMember(intake, intake, 0, spec.bounds);
  return op;
}

// Of equal rows, any may be the one that is taken back, so their steps say nothing.
std::string Comparable(const InnerJoin& spec, const std::string& line) {
  return spec.bounds.empty() ? line.substr(0, line.rfind(',')) : line;
}

TEST(InnerJoinTest, AgreesWithNestedLoopsInOneOrderOnEveryRoute) {
  size_t combinations = 0;
  for (uint32_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    RandomJoin model(seed);
    const InnerJoin& spec = model.spec();
    const std::array ops = {MakeJoin(spec, {}), MakeJoin(spec, {.random_seed = seed}),
                            MakeJoin(spec, {.fixed_order = {3, 2, 1, 0}})};
    std::array stems = {Twins(*ops[0], kTypes), Twins(*ops[1], kTypes), Twins(*ops[2], kTypes)};
    Bag result;
    StepTime time = {.watermark = 0};
    for (; time.step < 20; ++time.step) {
      const std::vector<Row> rows = model.NextStep(time);
      time.watermark += 7;
      const Lines changes = stems[0].Step(rows, time);
      ASSERT_EQ(stems[1].Step(rows, time), changes);
      ASSERT_EQ(stems[2].Step(rows, time), changes);
      for (const std::string& change : changes) Apply({Comparable(spec, change)}, result);
      if (time.step % 5 == 4) {
        ASSERT_EQ(result, model.Expected());
      }
    }
    combinations += result.size();
    if (!spec.bounds.empty()) continue;
    Bag replayed;
    for (const std::string& row : Replayed(stems[0], kIntakes))
      replayed.insert(Comparable(spec, row));
    EXPECT_EQ(replayed, result);
  }
  EXPECT_GT(combinations, 5000);
}

Row RowAt(uint32_t port, int64_t key, int64_t time, std::string text = "") {
  return {0, {std::to_string(key), "0", std::move(text), TimeText(time)}, 1, port};
}

InnerJoin TwoInputs(std::vector<TimeBound> bounds) {
  return {{{kTypes, 1}, {kTypes, 1}}, {}, std::move(bounds)};
}

TEST(InnerJoinTest, AHotKeyInRandomOrderFindsExactlyTheRowsInItsBounds) {
  const auto op = MakeJoin(TwoInputs({{{0, kTime}, {1, kTime}, 0, 1}}), {});
  Twins stem(*op, kTypes);
  std::vector<Row> rows;
  for (int64_t time = 0; time < 3000; ++time) {
    rows.push_back(RowAt(0, 7, time / 2));
    rows.push_back(RowAt(1, 7, time));
  }
  std::ranges::shuffle(rows, std::mt19937(1));
  size_t pairs = 0;
  for (size_t begin = 0; begin < rows.size(); begin += 1500)
    pairs += stem.Step({rows.begin() + begin, rows.begin() + begin + 1500}).size();
  EXPECT_EQ(pairs, 6000);
}

TEST(InnerJoinTest, StateFollowsTheWidestBound) {
  const std::vector<TimeBound> narrow = {{{0, kTime}, {1, kTime}, 0, 10}};
  const std::vector<TimeBound> wide = {{{0, kTime}, {1, kTime}, 0, 1'000'000}};
  const auto op = MakeJoin(TwoInputs(narrow), {});
  op->AddMember(kIntakes, 0, 0, wide);
  Twins stem(*op, kTypes);
  std::vector<Row> rows;
  for (int64_t time = 0; time < 5000; ++time)
    rows.push_back(RowAt(0, time, time, "a long, long text"));
  stem.Step(rows, {.watermark = 5000});
  const size_t bytes = stem->bytes();
  EXPECT_EQ(stem.Step({RowAt(1, 0, 5000)}, {.watermark = 5000}).size(), 1);

  op->DropMember(kIntakes);
  stem.Step({}, {.watermark = 5000});
  EXPECT_LT(stem->bytes(), bytes / 20);
  EXPECT_EQ(stem.Step({RowAt(1, 4990, 5000), RowAt(1, 4989, 5000)}, {.watermark = 5000}).size(), 1);
}

TEST(InnerJoinTest, RowsGoWithTheLastMemberThatSawThem) {
  const auto op = MakeJoin(TwoInputs({}), {});
  Twins stem(*op, kTypes);
  stem.Step({RowAt(0, 1, 0, "early")}, {.step = 0});
  op->AddMember(kIntakes, 0, 1, {});
  stem.Step({RowAt(0, 1, 0, "late")}, {.step = 1});
  op->DropMember(0);
  stem.Step({RowAt(0, 2, 0)}, {.step = 2});
  EXPECT_EQ(stem.Step({RowAt(1, 1, 0)}, {.step = 3}).size(), 1);

  std::vector<size_t> bytes(kIntakes);
  stem->Measure(bytes);
  EXPECT_GT(bytes[0], 0);
  op->DropMember(kIntakes);
  stem.Forget(0);
  bytes[0] = 0;
  stem->Measure(bytes);
  EXPECT_EQ(bytes[0], 0);
}

// Rows of port 0 have thirty matches in one input and none in the other. Which, turns on their key.
uint64_t CostOfProbes(const ProbeSettings& settings, bool flips) {
  const auto op = MakeJoin({{{kTypes, 1}, {kTypes, 1}, {kTypes, 1}}}, settings);
  Twins stem(*op, kTypes);
  std::vector<Row> known(30, RowAt(1, 1, 0));
  known.resize(60, RowAt(2, 2, 0));
  stem.Step(known);
  for (int step = 0; step < 20; ++step)
    stem.Step(std::vector(400, RowAt(0, flips && step >= 10 ? 2 : 1, 0)));
  uint64_t cost = 0;
  for (const ProbeCount& count : op->CountProbes()) cost += count.cost();
  return cost;
}

TEST(InnerJoinTest, TheOrderOfProbesFollowsTheData) {
  const auto best_fixed = [](bool flips) {
    return std::min(CostOfProbes({.fixed_order = {0, 1, 2}}, flips),
                    CostOfProbes({.fixed_order = {0, 2, 1}}, flips));
  };
  EXPECT_LT(CostOfProbes({}, true), best_fixed(true) / 4);
  // The twin starts afresh at every step, and so tries the dear way twenty times.
  EXPECT_LT(CostOfProbes({}, false), best_fixed(false) * 2);
}

}  // namespace
}  // namespace weir::testing
