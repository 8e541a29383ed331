// The keys of the batch that one worker is routing. Each shared term is computed at most once.
#pragma once

#include <cstdint>
#include <vector>

#include "core/columns/batch.h"
#include "eddy/filter/terms.h"

namespace weir {

class BatchKeys {
 public:
  // Both must stay unchanged until the next Reset.
  void Reset(const Terms& terms, const Batch& batch);

  // Computes the term for every row, if that has not been done.
  const KeyColumn& Get(TermId term) {
    const KeyColumn* keys = known_[term];
    return keys != nullptr ? *keys : Compute(term);
  }

  // Null if that has not been done.
  const KeyColumn* Find(TermId term) const { return is_known_[term] ? known_[term] : nullptr; }

  // As Get, for a caller that needs one row. Null for as long as it is cheaper that the caller
  // computes only what it needs.
  const KeyColumn* Ask(TermId term);

  const Terms& terms() const { return *terms_; }
  const Batch& batch() const { return *batch_; }

 private:
  const KeyColumn& Compute(TermId term);

  const Terms* terms_ = nullptr;
  const Batch* batch_ = nullptr;
  std::vector<const KeyColumn*> known_;
  std::vector<bool> is_known_;  // Stays in the cache, where a table of every term does not.
  std::vector<uint32_t> times_asked_;
  std::vector<TermId> touched_;
  Arena arena_;
};

}  // namespace weir
