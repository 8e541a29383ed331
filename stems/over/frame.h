// Finds the rows of a frame. As in PostgreSQL, neither end ever moves back.
#pragma once

#include <cstdint>
#include <optional>

#include "stems/held/row_order.h"
#include "stems/over/partition.h"
#include "stems/over/range_bound.h"
#include "stems/specs.h"

namespace weir {

class OverFrame {
 public:
  // Views `layout`.
  OverFrame(const OverCall& call, std::span<const SortKey> order, const RowLayout& layout);

  bool SameAs(const OverCall& call) const;
  bool starts_with_partition() const { return start_.kind == Kind::kUnboundedPreceding; }

  // Moves the cursor to the frame of the partition's next row. Every row with a time before
  // `horizon` has been appended, or with kEndOfTime every row at all. If the frame may still gain
  // rows, returns the horizon by which that will be known, unless more rows come.
  std::optional<int64_t> Reach(const OverPartition& partition, int64_t horizon,
                               RowCursor& cursor) const;

  // For rows in order of time: how long after its own time a row can be in a later row's frame.
  // Empty if no time rules it out.
  std::optional<__int128> Lifetime() const;

 private:
  using Kind = OverCall::Bound::Kind;

  struct End {
    Kind kind = Kind::kCurrentRow;
    Value distance;
    int64_t rows = 0;                 // For ROWS: how many rows after the current one.
    std::optional<RangeBound> range;  // For RANGE with a distance.
  };

  End MakeEnd(const OverCall::Bound& bound, std::span<const SortKey> order) const;
  // The first row from `from` on that is not before the bound, or with `inclusive` that is after
  // it.
  int64_t Find(const End& end, bool inclusive, const OverPartition& partition, int64_t from) const;

  const RowLayout& layout_;
  uint32_t column_;  // Of the first sort key.
  bool by_rows_;
  End start_;
  End end_;
};

}  // namespace weir
