#include "eddy/router.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <tuple>

namespace weir {
namespace {

// Filters lie all over memory, so they are fetched ahead of their turn: first the start of each,
// which is all of a short one and has the size of a long one, and then some of the rest.
constexpr size_t kPrefetchDistance = 16;
constexpr uint32_t kNodesPerCacheLine = 64 / sizeof(FilterNode);
constexpr uint32_t kNodesAtStart = 3 * kNodesPerCacheLine;
constexpr uint32_t kMaxNodesPrefetched = 12 * kNodesPerCacheLine;

[[gnu::always_inline]] inline void Prefetch(const FilterNode* filter, uint32_t first_node,
                                            uint32_t last_node) {
  for (uint32_t node = first_node; node < last_node; node += kNodesPerCacheLine)
    __builtin_prefetch(filter + node);
}

}  // namespace

size_t Router::Route(Lineage& lineage, std::vector<RowFailure>& failures) {
  lineage_ = &lineage;
  failures_ = &failures;
  rejected_ = 0;

  travellers_.clear();
  waiting_.resize(filters_.terms().operator_limit());

  ListCandidates();
  for (size_t i = 0; i < candidates_.size(); ++i) {
    if (i + kPrefetchDistance < candidates_.size()) {
      Prefetch(candidates_[i + kPrefetchDistance].filter, 0, kNodesAtStart);
      const FilterNode* nearer = candidates_[i + (kPrefetchDistance / 2)].filter;
      Prefetch(nearer, kNodesAtStart, std::min(nearer->size, kMaxNodesPrefetched));
    }
    Admit(candidates_[i]);
  }
  for (uint32_t traveller = 0; traveller < travellers_.size(); ++traveller) Advance(traveller);
  while (!ready_.empty()) {
    const OperatorId op = ready_.top().second;
    ready_.pop();
    RunOperator(op);
  }
  return rejected_;
}

void Router::ListCandidates() {
  const std::span<const LineageWord> words = lineage_->words();
  candidates_.resize(CountBits(words));
  auto next = candidates_.begin();
  for (uint32_t word = 0; word < words.size(); ++word) {
    words[word].ForEachSlot(
        [&](QuerySlot slot) { *next++ = {nullptr, word, words[word].row, slot}; });
  }
  // A loop with no branches in it lets these loads, which miss the cache, overlap.
  for (Candidate& candidate : candidates_) candidate.filter = &filters_.filter(candidate.slot);
}

[[gnu::always_inline]] inline void Router::Admit(const Candidate& candidate) {
  const FilterNode* const end = candidate.filter->end();
  const FilterNode* clause = candidate.filter->first_child();
  for (; clause != end && clause->is_plain; clause = clause->end()) {
    if (!*TestAtOnce(*clause, candidate.row)) return Reject(candidate);
  }
  const FilterNode* const first_routed = clause;
  uint64_t pending = 0;
  for (uint64_t bit = 1; clause != end; clause = clause->end(), bit <<= 1) {
    const std::optional<bool> holds =
        keys_.Find(clause->term) == nullptr ? std::nullopt : TestAtOnce(*clause, candidate.row);
    if (holds == false) return Reject(candidate);
    if (holds.has_value()) continue;
    pending |= bit;
    __builtin_prefetch(&filters_.terms()[clause->term]);
    policy_.Prefetch(clause->term);
  }
  if (pending == 0) return;
  travellers_.push_back({.candidate = candidate, .first_routed = first_routed, .pending = pending});
}

// Nothing if it meets a term that has yet to be computed, or an error. A plain clause meets
// neither.
[[gnu::always_inline]] inline std::optional<bool> Router::TestAtOnce(const FilterNode& clause,
                                                                     uint32_t row) {
  bool holds = false;
  for (const FilterNode* atom = clause.FirstAtom(); atom != nullptr; atom = atom->NextAtom(holds)) {
    const KeyColumn* keys = atom->is_plain ? &keys_.Get(atom->term) : keys_.Find(atom->term);
    if (keys == nullptr || IsError(keys->states[row])) return std::nullopt;
    holds = keys->states[row] == RowState::kValue && atom->Accepts(*keys, row);
  }
  return holds;
}

// Goes as far as known keys allow: to a verdict, or to the queue of an operator.
void Router::Advance(uint32_t index) {
  Traveller& traveller = travellers_[index];
  const Candidate& candidate = traveller.candidate;
  while (traveller.atom != nullptr || BeginNextClause(traveller)) {
    const TermId term = traveller.atom->term;
    const KeyColumn* keys = keys_.Ask(term);
    if (keys == nullptr) {
      const OperatorId op = filters_.terms()[term].op;
      if (waiting_[op].empty()) ready_.emplace(policy_.Rank(term, op), op);
      waiting_[op].push_back(index);
      return;
    }
    if (!Test(traveller, *keys, candidate.row)) return;
  }
  if (IsError(traveller.error)) {
    lineage_->Clear(candidate.word, candidate.slot);
    failures_->push_back({candidate.row, candidate.slot, traveller.error});
  }
}

bool Router::BeginNextClause(Traveller& traveller) const {
  if (traveller.pending == 0) return false;
  const bool has_choice = !std::has_single_bit(traveller.pending);
  const FilterNode* best = nullptr;
  uint64_t best_bit = 0;
  float best_rank = 0;
  const FilterNode* clause = traveller.first_routed;
  for (uint64_t bit = 1; bit != 0 && bit <= traveller.pending; clause = clause->end(), bit <<= 1) {
    if ((traveller.pending & bit) == 0) continue;
    const float rank =
        has_choice ? policy_.Rank(clause->term, filters_.terms()[clause->term].op) : 0;
    if (best == nullptr || rank < best_rank)
      std::tie(best, best_bit, best_rank) = std::tuple(clause, bit, rank);
  }
  traveller.pending &= ~best_bit;
  traveller.clause = best;
  traveller.atom = best->FirstAtom();
  traveller.clause_error = RowState::kValue;
  traveller.lenient = false;
  return true;
}

// Tests the traveller's atom on key `index`. Returns false if that was the end of it.
bool Router::Test(Traveller& traveller, const KeyColumn& keys, uint32_t index) {
  const RowState state = keys.states[index];
  bool holds = state == RowState::kValue && traveller.atom->Accepts(keys, index);
  if (IsError(state)) {
    traveller.clause_error = std::max(traveller.clause_error, state);
    holds = traveller.lenient;
  }
  traveller.atom = traveller.atom->NextAtom(holds);
  if (traveller.atom != nullptr) return true;

  if (!holds && IsError(traveller.clause_error) && !traveller.lenient) {
    traveller.lenient = true;
    traveller.atom = traveller.clause->FirstAtom();
    return true;
  }
  const TermId term = traveller.clause->term;
  policy_.ObserveClause(term, filters_.terms()[term].op, holds);
  if (traveller.lenient) traveller.error = std::max(traveller.error, traveller.clause_error);
  if (!holds) Reject(traveller.candidate);
  return holds;
}

void Router::RunOperator(OperatorId op) {
  served_.assign(waiting_[op].begin(), waiting_[op].end());
  waiting_[op].clear();
  const size_t count = served_.size();
  arena_.Reset();
  auto* rows = arena_.Allocate<uint32_t>(count);
  auto* parameter_rows = arena_.Allocate<uint32_t>(count);
  for (size_t i = 0; i < count; ++i) {
    const Traveller& traveller = travellers_[served_[i]];
    rows[i] = traveller.candidate.row;
    parameter_rows[i] = filters_.terms()[traveller.atom->term].parameter_row;
  }

  const auto start = std::chrono::steady_clock::now();
  const KeyColumn keys =
      filters_.terms().Compute(op, keys_.batch(), {rows, count}, {parameter_rows, count}, arena_);
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  policy_.ObserveCost(op, count, elapsed.count());

  for (uint32_t i = 0; i < count; ++i) {
    if (Test(travellers_[served_[i]], keys, i)) Advance(served_[i]);
  }
}

void Router::Reject(const Candidate& candidate) {
  lineage_->Clear(candidate.word, candidate.slot);
  ++rejected_;
}

}  // namespace weir
