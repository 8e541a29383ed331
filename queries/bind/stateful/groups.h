// GROUP BY and DISTINCT.
#pragma once

#include <absl/container/inlined_vector.h>

#include <vector>

#include "queries/bind/stateful/intake.h"
#include "queries/bind/stateful/windows.h"

namespace weir {

// Places in Grouping::keys, in ascending order.
using KeySet = absl::InlinedVector<uint32_t, 4>;
using KeySets = absl::InlinedVector<KeySet, 1>;

struct Grouping {
  // A call of grouping().
  struct Mask {
    uint32_t column = 0;
    std::vector<uint32_t> keys;
  };

  TokenIndex token = 0;
  ExprList keys;
  absl::InlinedVector<uint32_t, 4> key_columns;  // That stand for them once rows are grouped.
  KeySets sets;
  std::vector<BoundAggregate> aggregates;
  std::vector<Mask> masks;
};

// The groups, with a branch for each set. Only the columns of the keys, aggregates and masks can be
// read. If the rows have yet to be put in `windows`, that is done too.
Rows GroupRows(const Rows& rows, const Grouping& grouping, const Windowing* windows);

// By the first `count` columns, with no aggregates yet.
Grouping GroupingByFirst(uint32_t count, const Rows& rows);
Rows DistinctRows(const Rows& rows);

}  // namespace weir
