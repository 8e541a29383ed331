// Chooses what to index of a filter.
//
// A cover is a few alternatives, each an AND of atoms, at least one of which holds on every row
// that the filter matches or fails on. An OR is covered by all of its children, and an AND by any
// of them.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>

#include "eddy/filter/filter.h"
#include "eddy/index/sample.h"

namespace weir {

inline constexpr size_t kMaxAtomsOfAlternative = 8;

using Alternative = absl::InlinedVector<const FilterNode*, kMaxAtomsOfAlternative>;

struct Cover {
  // None if the filter never holds. One with no atoms holds on every row.
  absl::InlinedVector<Alternative, 1> alternatives;
  // To be tested on every row, one atom to an alternative, since no index would narrow enough.
  bool scanned = false;
};

class CoverChooser {
 public:
  // `filters` is how many will share the index.
  CoverChooser(const Sample& sample, RowIndexes all_rows, size_t filters)
      : sample_(sample), counter_(sample, all_rows), filters_(static_cast<double>(filters)) {}

  Cover Choose(const FilterNode& filter);

 private:
  struct Rated {
    Cover cover;
    double pass_rate = 1;
  };

  double Rate(const FilterNode& atom);
  Rated ForIndex(const FilterNode& node);
  Rated ForIndexOfAnd(const FilterNode& node);
  Rated ForScan(const FilterNode& node);

  const Sample& sample_;
  PassCounter counter_;
  double filters_;
};

}  // namespace weir
