#include "eddy/routing_policy.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

class RoutingPolicyTest : public ::testing::Test {
 protected:
  // Runs batches in which both terms' clauses pass at the given rates, and returns the share of
  // them that put the first term first.
  double Observe(int first_percent, double first_cost, int second_percent, double second_cost) {
    constexpr int kBatches = 400;
    int first_goes_first = 0;
    for (int batch = 0; batch < kBatches; ++batch) {
      policy_.BeginBatch(terms_);
      first_goes_first +=
          policy_.Rank(first_, Op(first_)) < policy_.Rank(second_, Op(second_)) ? 1 : 0;
      for (int row = 0; row < 1000; ++row) {
        policy_.ObserveClause(first_, Op(first_), row % 100 < first_percent);
        policy_.ObserveClause(second_, Op(second_), row % 100 < second_percent);
      }
      policy_.ObserveCost(Op(first_), 1000, 1000 * first_cost);
      policy_.ObserveCost(Op(second_), 1000, 1000 * second_cost);
    }
    return static_cast<double>(first_goes_first) / kBatches;
  }

 private:
  OperatorId Op(TermId term) const { return terms_[term].op; }

  Terms terms_;
  TermId first_ = terms_.Acquire(MakeColumn(0, TypeId::kBool), Keying::kOrder);
  TermId second_ = terms_.Acquire(MakeColumn(1, TypeId::kBool), Keying::kOrder);
  RoutingPolicy policy_{std::nullopt};
};

TEST_F(RoutingPolicyTest, FollowsPassRatesAsTheyFlip) {
  EXPECT_GT(Observe(5, 50, 95, 50), 0.95);
  EXPECT_LT(Observe(95, 50, 5, 50), 0.05);
}

TEST_F(RoutingPolicyTest, PutsACheapClauseBeforeACostlyOneThatDiscardsMore) {
  EXPECT_GT(Observe(50, 5, 10, 500), 0.95);
}

TEST_F(RoutingPolicyTest, SometimesTriesTheOtherOrder) {
  EXPECT_LT(Observe(5, 50, 95, 50) + Observe(5, 50, 95, 50), 1.995);
}

}  // namespace
}  // namespace weir
