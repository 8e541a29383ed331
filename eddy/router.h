// Takes candidates through the clauses of their filters, and clears the lineage bits of those that
// do not hold.
//
// Clauses whose keys are at hand are tested on the spot. Of the rest, a candidate picks the one
// that the policy ranks first and waits at the operator that computes it. An operator then serves
// all who wait, whatever their rows and queries, in one vectorised call, and each moves on.
#pragma once

#include <cstdint>
#include <optional>
#include <queue>
#include <vector>

#include "eddy/grouped_filter.h"
#include "eddy/lineage.h"
#include "eddy/routing_policy.h"

namespace weir {

// A row that one query skips because of an error.
struct RowFailure {
  uint32_t row;
  QuerySlot slot;
  RowState error;
};

// Belongs to one worker and one stream.
class Router {
 public:
  Router(const GroupedFilter& filters, BatchKeys& keys, std::optional<uint64_t> random_seed)
      : filters_(filters), keys_(keys), policy_(random_seed) {}

  void BeginBatch() { policy_.BeginBatch(filters_.terms()); }

  // Leaves in `lineage` the bits whose filters hold. Returns how many it cleared.
  size_t Route(Lineage& lineage, std::vector<RowFailure>& failures);

 private:
  struct Candidate {
    const FilterNode* filter;
    uint32_t word;
    uint32_t row;
    QuerySlot slot;
  };
  // A candidate that has clauses left for operators to compute.
  struct Traveller {
    Candidate candidate;
    const FilterNode* first_routed;
    const FilterNode* clause = nullptr;
    const FilterNode* atom = nullptr;  // To be tested next; null between clauses.
    uint64_t pending = 0;              // A bit for each routed clause that has yet to be begun.
    RowState clause_error = RowState::kValue;
    RowState error = RowState::kValue;
    // The clause did not hold, but an atom failed: it is being tried again with failures as true.
    bool lenient = false;
  };
  using RankedOperator = std::pair<float, OperatorId>;

  void ListCandidates();
  void Admit(const Candidate& candidate);
  std::optional<bool> TestAtOnce(const FilterNode& clause, uint32_t row);
  void Advance(uint32_t index);
  bool BeginNextClause(Traveller& traveller) const;
  bool Test(Traveller& traveller, const KeyColumn& keys, uint32_t index);
  void RunOperator(OperatorId op);
  void Reject(const Candidate& candidate);

  const GroupedFilter& filters_;
  BatchKeys& keys_;
  RoutingPolicy policy_;

  Lineage* lineage_ = nullptr;
  std::vector<RowFailure>* failures_ = nullptr;
  size_t rejected_ = 0;

  std::vector<Candidate> candidates_;
  std::vector<Traveller> travellers_;
  std::vector<std::vector<uint32_t>> waiting_;  // For each operator.
  std::priority_queue<RankedOperator, std::vector<RankedOperator>, std::greater<>> ready_;
  std::vector<uint32_t> served_;
  Arena arena_;
};

}  // namespace weir
