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
    const KeyColumn* keys = known_[term].keys;
    return keys != nullptr ? *keys : Compute(term);
  }

  // The same for a caller that needs one row. Null for as long as it is cheaper that the caller
  // computes only what it needs.
  const KeyColumn* Ask(TermId term);

  const Terms& terms() const { return *terms_; }
  const Batch& batch() const { return *batch_; }

 private:
  struct Known {
    const KeyColumn* keys = nullptr;
    uint32_t times_asked = 0;
  };

  const KeyColumn& Compute(TermId term);

  const Terms* terms_ = nullptr;
  const Batch* batch_ = nullptr;
  std::vector<Known> known_;
  std::vector<TermId> touched_;
  Arena arena_;
};

}  // namespace weir
