#include "eddy/routing_policy.h"

#include <algorithm>

namespace weir {
namespace {

constexpr uint32_t kBatchesPerExploration = 64;
// Counts are halved here, which gives them a memory of a batch or two.
constexpr uint16_t kMemory = 2048;
// A term's own record outweighs its operator's after this many tests.
constexpr float kOperatorWeight = 8;
// What the eddy itself spends to take a row to an operator and back.
constexpr float kVisitNanoseconds = 10;

}  // namespace

RoutingPolicy::RoutingPolicy(std::optional<uint64_t> random_seed)
    : always_random_(random_seed.has_value()), random_(random_seed.value_or(0) + 1) {}

void RoutingPolicy::BeginBatch(const Terms& terms) {
  terms_.resize(terms.term_limit());
  operators_.resize(terms.operator_limit());
  shuffle_.reset();
  if (always_random_ || random_() % kBatchesPerExploration == 0) shuffle_ = random_();
}

float RoutingPolicy::Rank(TermId term, OperatorId op) const {
  if (shuffle_) {
    const uint64_t mixed = ((*shuffle_ << 32) | term) * 0x9E3779B97F4A7C15;
    return static_cast<float>(((mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15) >> 40);
  }
  const OperatorRecord& record = operators_[op];
  const auto fail_rate = [](Outcomes outcomes, float prior, float weight) {
    return (static_cast<float>(outcomes.failed) + (prior * weight)) /
           (static_cast<float>(outcomes.tried) + weight);
  };
  const float of_operator = fail_rate(record.outcomes, 0.5F, 2);
  return (record.nanoseconds_per_row + kVisitNanoseconds) /
         fail_rate(terms_[term], of_operator, kOperatorWeight);
}

void RoutingPolicy::Outcomes::Add(bool passed) {
  failed += passed ? 0 : 1;
  if (++tried < kMemory) return;
  tried /= 2;
  failed /= 2;
}

void RoutingPolicy::ObserveClause(TermId term, OperatorId op, bool passed) {
  terms_[term].Add(passed);
  operators_[op].outcomes.Add(passed);
}

void RoutingPolicy::ObserveCost(OperatorId op, size_t rows, double nanoseconds) {
  // A run over a few rows is mostly the cost of the call, and counts for little.
  constexpr float kRowsForHalfWeight = 256;
  float& cost = operators_[op].nanoseconds_per_row;
  const auto count = static_cast<float>(rows);
  const float weight = cost == 0 ? 1 : std::min(0.5F, count / (2 * kRowsForHalfWeight));
  cost += weight * ((static_cast<float>(nanoseconds) / count) - cost);
}

}  // namespace weir
