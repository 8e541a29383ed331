// What follows the rows of a table, to find some of them fast.
#pragma once

#include <cstddef>
#include <span>

#include "stems/joins/stored_rows.h"

namespace weir {

// Its table calls it, while no step reads either.
class TableIndex {
 public:
  virtual ~TableIndex() = default;

  // Up to kBatchRows rows, in order, all newer than those that it has.
  virtual void Add(std::span<const RowId> rows) = 0;
  virtual void Remove(std::span<const RowId> rows) = 0;
  // The new number of each row, or kNoRow if it has been removed. Their order stays.
  virtual void Renumber(std::span<const RowId> numbers) = 0;

  // Takes constant time.
  virtual size_t bytes() const = 0;
};

}  // namespace weir
