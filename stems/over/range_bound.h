// One end of a RANGE frame that lies some distance from the current row.
#pragma once

#include <cstdint>

#include "stems/specs.h"

namespace weir {

class RangeBound {
 public:
  // `bound` is kPreceding or kFollowing, and `key` is the one sort key.
  RangeBound(const OverCall::Bound& bound, const SortKey& key);

  // Negative if `value` sorts before the bound of a row that has `current`, and zero if it is on
  // it.
  int Compare(Datum value, Datum current) const;
  // The bound of a finite time, which may be out of range.
  __int128 OfTime(int64_t time) const;
  // No time's bound is further back than this, which may be negative.
  __int128 LongestReachBack() const;

 private:
  template <typename T>
  int CompareAscending(T value, T current) const;

  Value distance_;
  SortKey key_;
  int sign_;  // The bound is the current value plus this times the distance.
};

}  // namespace weir
