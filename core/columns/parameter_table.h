// The constants of many queries that are otherwise the same: one row for each, held as columns.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/columns/vector.h"
#include "core/types/value.h"

namespace weir {

// Any number of threads may read it, while none changes it.
class ParameterTable {
 public:
  explicit ParameterTable(std::span<const Type> types);

  // Returns the row, which may be one that was removed.
  uint32_t Add(std::span<const Datum> values);
  void Remove(uint32_t row);

  size_t width() const { return columns_.size(); }
  // Valid until the next Add.
  Vector column(size_t index) const;

 private:
  struct Cells {
    Type type;
    std::vector<char> values;
    std::vector<RowState> states;
    // For the types whose values point to memory elsewhere.
    std::vector<std::unique_ptr<Value>> owners;
  };

  std::vector<Cells> columns_;
  uint32_t rows_ = 0;
  std::vector<uint32_t> free_rows_;
};

}  // namespace weir
