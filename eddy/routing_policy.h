// Learns which clause of a filter to test first: the one that discards the most rows for its cost.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "eddy/filter/terms.h"

namespace weir {

// Belongs to one worker. Old observations fade, and a few batches take a random route, so that a
// clause that has become selective is noticed even if it stands last.
class RoutingPolicy {
 public:
  // With a seed, every batch takes a random route. Tests show by this that routes change no answer.
  explicit RoutingPolicy(std::optional<uint64_t> random_seed);

  void BeginBatch(const Terms& terms);

  // Of a clause that is known by `term`, which `op` computes. The lowest goes first.
  float Rank(TermId term, OperatorId op) const;

  [[gnu::always_inline]] void Prefetch(TermId term) const { __builtin_prefetch(&terms_[term]); }

  void ObserveClause(TermId term, OperatorId op, bool passed);
  void ObserveCost(OperatorId op, size_t rows, double nanoseconds);

 private:
  struct Outcomes {
    void Add(bool passed);

    uint16_t tried = 0;
    uint16_t failed = 0;
  };
  struct OperatorRecord {
    Outcomes outcomes;
    float nanoseconds_per_row = 0;  // 0 until it has run, so that it soon does.
  };

  bool always_random_;
  std::minstd_rand random_;
  std::optional<uint64_t> shuffle_;  // Set while the route is random.
  std::vector<Outcomes> terms_;
  std::vector<OperatorRecord> operators_;
};

}  // namespace weir
