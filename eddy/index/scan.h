// The filters that no index narrows. One atom of each is tested on the whole batch at once, and the
// outcomes for a block of queries become a word of lineage.
#pragma once

#include <vector>

#include "eddy/filter/batch_keys.h"
#include "eddy/filter/filter.h"
#include "eddy/index/candidates.h"

namespace weir {

class Scan {
 public:
  // Slots come in ascending order. The atom must outlive the scan.
  void Add(QuerySlot slot, const FilterNode& atom) { entries_.push_back({slot, &atom}); }

  void Probe(BatchKeys& keys, Candidates& candidates) const;

  // The terms that are scanned for one query.
  std::vector<TermId> TermsOf(QuerySlot slot) const;

 private:
  struct Entry {
    QuerySlot slot;
    const FilterNode* atom;
  };

  std::vector<Entry> entries_;
};

}  // namespace weir
