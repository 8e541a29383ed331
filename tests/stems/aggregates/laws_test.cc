// What Accumulators promise, for every aggregate on every type, with and without its clauses.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <set>

#include "stems/aggregates/accumulators.h"
#include "tests/stems/aggregates/text_rows.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;

constexpr Type kTypes[] = {kBool,     kInt16,   kInt32, kInt64, kNumeric,
                           kFloat32,  kFloat64, kText,  kDate,  kTimestampTz,
                           kInterval, kUuid,    kInet,  kJsonb, Type::ArrayOf(kNumeric)};
constexpr uint32_t kFilter = 2;
constexpr uint32_t kOrder = 3;
constexpr int kTrials = 6;

// Its input is two arguments, a filter and a sort key.
struct Subject {
  AggregateCall call;
  std::vector<Type> input;
};

void ForEachSubject(const std::function<void(const Subject&)>& check) {
  std::set<std::pair<std::string_view, std::string>> seen;
  for (const Function* function : AllAggregates()) {
    const size_t constants = static_cast<const AggregateFunction*>(function)->constant_parameters;
    std::vector<uint32_t> arguments = {0, 1};
    arguments.resize(function->parameters.size() - constants);
    for (const Type type : kTypes) {
      const Slot first = arguments.empty() ? Slot{.type = kBool} : function->parameters[0];
      if (first.kind == Slot::Kind::kExact && first.type != type) continue;
      if (function->result.kind == Slot::Kind::kArray && type.id == kArray) continue;
      if (!arguments.empty() && !seen.emplace(function->doc.name, ToString(type)).second) continue;
      Subject subject{.input = {type, type, kBool, kInt16}};
      AggregateCall& call = subject.call;
      call = CallOf(function->doc.name, subject.input, arguments,
                    std::vector<Value>(constants, Value::Of(0.3)));
      SCOPED_TRACE(fmt::format("{}({})", function->doc.name, ToString(type)));
      check(subject);
      call.filter = kFilter;
      if (call.function->order_matters) call.order = {{kOrder}};
      if (!call.order.empty()) call.order[0].descending = true;
      check(subject);
      if (arguments.empty() || call.function->ordered_set) continue;
      call.distinct = true;
      call.order.clear();
      SCOPED_TRACE("DISTINCT");
      check(subject);
    }
  }
}

std::vector<Cells> RandomRows(RandomValues& random, const Subject& subject) {
  std::vector<Cells> rows(random.Below(random.OneIn(4) ? 150 : 8));
  for (Cells& row : rows) {
    for (const Type type : subject.input) {
      row.push_back(random.OneIn(8) ? std::nullopt : std::optional(random.Value(type)));
    }
  }
  return rows;
}

class States {
 public:
  States(const Subject& subject, bool retracts)
      : subject_(subject), all_(Accumulators::Make(subject.call, subject.input, retracts)) {
    all_->Resize(3);
  }

  void Add(StateId state, const std::vector<Cells>& rows, int8_t diff = 1) {
    Arena arena;
    all_->Add(BatchOf(subject_.input, rows, arena), {}, std::vector<StateId>(rows.size(), state),
              std::vector<int8_t>(diff < 0 ? rows.size() : 0, diff));
  }
  void Merge(const States& source, StateId from, StateId to) {
    all_->Merge(*source.all_, {&from, 1}, {&to, 1});
  }
  std::string Result(StateId state) const {
    Arena arena;
    return CellText(all_->Finish({&state, 1}, arena), 0);
  }
  Accumulators* operator->() { return all_.get(); }

 private:
  const Subject& subject_;
  std::unique_ptr<Accumulators> all_;
};

// Sums and variances of floats, where no row is taken back.
bool Rounds(const Subject& subject) {
  const TypeId type = subject.input[0].id;
  const AggregateFunction& function = *subject.call.function;
  return (type == kFloat32 || type == kFloat64) && function.light && !subject.call.distinct &&
         !function.parameters.empty() && function.parameters[0].kind == Slot::Kind::kExact;
}

TEST(AggregateLawsTest, MergingGivesWhatAddingDoes) {
  RandomValues random(1);
  ForEachSubject([&](const Subject& subject) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const bool retracts = trial % 2 == 0;
      States states(subject, retracts);
      States other(subject, retracts);
      for (States* source : {&other, &states, &other}) {
        const std::vector<Cells> rows = RandomRows(random, subject);
        states.Add(0, rows);
        source->Add(2, rows);
        states.Merge(*source, 2, 1);
        (*source)->Clear(std::vector<StateId>{2});
      }
      const std::string added = states.Result(0);
      const std::string merged = states.Result(1);
      if (merged == added) continue;
      ASSERT_TRUE(Rounds(subject) && !retracts) << merged << " is not " << added;
      // Whether a sum overflows on the way depends on its order.
      if (added.starts_with("error") || merged.starts_with("error")) continue;
      EXPECT_NEAR(std::stod(merged), std::stod(added), std::abs(std::stod(added)) * 1e-6);
    }
  });
}

TEST(AggregateLawsTest, RowsThatAreTakenBackLeaveNoTrace) {
  RandomValues random(2);
  ForEachSubject([&](const Subject& subject) {
    for (int trial = 0; trial < kTrials; ++trial) {
      States states(subject, /*retracts=*/true);
      const std::vector<Cells> passing = RandomRows(random, subject);
      const std::vector<Cells> staying = RandomRows(random, subject);
      states.Add(0, staying);
      states.Add(1, passing);
      states.Add(1, staying);
      states.Add(1, passing, -1);
      ASSERT_EQ(states.Result(1), states.Result(0));
      states.Add(1, staying, -1);
      ASSERT_EQ(states.Result(1), states.Result(2));
      EXPECT_LE(states->BytesOf(1), states->BytesOf(2) + 64);
    }
  });
}

TEST(AggregateLawsTest, ALoadedOrMovedStateGoesOnAsTheFirstDoes) {
  RandomValues random(3);
  ForEachSubject([&](const Subject& subject) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const bool retracts = trial % 2 == 0;
      States first(subject, retracts);
      States second(subject, retracts);
      const std::vector<Cells> before = RandomRows(random, subject);
      const std::vector<Cells> after = RandomRows(random, subject);
      first.Add(0, before);
      std::string saved;
      ByteWriter out(saved);
      first->Save(0, out);
      ByteReader in(saved);
      second->Load(2, in);
      ASSERT_TRUE(in.empty());
      second->KeepOnly(std::vector<StateId>{2});
      ASSERT_EQ(second.Result(0), first.Result(0));
      for (States* states : {&first, &second}) {
        states->Add(0, after);
        if (retracts) states->Add(0, before, -1);
      }
      ASSERT_EQ(second.Result(0), first.Result(0));
    }
  });
}

TEST(AggregateLawsTest, ClearingGivesBackTheMemory) {
  RandomValues random(4);
  ForEachSubject([&](const Subject& subject) {
    for (const bool retracts : {false, true}) {
      States states(subject, retracts);
      const size_t empty_bytes = states->bytes();
      const size_t empty_state_bytes = states->BytesOf(0);
      states.Add(0, RandomRows(random, subject));
      EXPECT_EQ(states->bytes() - empty_bytes, states->BytesOf(0) - empty_state_bytes);
      states->Clear(std::vector<StateId>{0});
      EXPECT_EQ(states->bytes(), empty_bytes);
      EXPECT_EQ(states.Result(0), states.Result(1));
    }
  });
}

TEST(AggregateLawsTest, AnEstimateIsNearTheResult) {
  RandomValues random(5);
  int estimated = 0;
  ForEachSubject([&](const Subject& subject) {
    for (int trial = 0; trial < kTrials; ++trial) {
      States states(subject, /*retracts=*/trial % 2 == 0);
      states.Add(0, RandomRows(random, subject));
      double estimate = 0;
      states->Estimate(std::vector<StateId>{0}, {&estimate, 1});
      if (std::isnan(estimate)) continue;
      const std::string text = states.Result(0);
      const double result = subject.call.type.id == kFloat32 ? std::strtof(text.c_str(), nullptr)
                                                             : std::strtod(text.c_str(), nullptr);
      EXPECT_TRUE(estimate == result || std::abs(estimate - result) <= std::abs(result) * 1e-9)
          << estimate << " for " << text;
      ++estimated;
    }
  });
  EXPECT_GT(estimated, 300);
}

}  // namespace
}  // namespace weir::testing
