// The values of the rows that one SteM holds, as columns that accumulators can read in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/bytes.h"
#include "core/columns/batch.h"

namespace weir::monitors {

// A row of the store. It is reused.
using Slot = uint32_t;

// One row of a group.
struct Entry {
  int64_t time = 0;
  Slot slot = 0;
  uint32_t floor = 0;  // It is in the ranges of the seats whose floors are no higher.
};
using Entries = std::span<const Entry>;

// Roughly. NaN for NULL, an error, or what is no number.
double NumberAt(const Vector& column, uint32_t row);

class RowStore {
 public:
  // It leaves out the columns before `first`.
  explicit RowStore(size_t first) : first_(first) {}

  // Catches up with columns that have been added. They are NULL in the rows that it has.
  void Follow(std::span<const Type> types);
  // Copies row rows[i] of `input` into slots[i], which it sets.
  void Add(const Batch& input, RowIndexes rows, std::span<Slot> slots);
  // Its values can be read until the next Add.
  void Free(Slot slot) { free_.push_back(slot); }

  [[gnu::always_inline]] void Prefetch(Slot slot) const {
    for (const Column& column : columns_) __builtin_prefetch(&column.values[slot * column.width]);
  }

  // Its rows are the slots, and its columns are numbered as the input's are.
  const Batch& batch() const { return batch_; }
  // A diff of -1 for each slot.
  std::span<const int8_t> retractions() const { return retractions_; }

  bool sparse() const { return free_.size() > kSpareRows + (3 * (limit_ - free_.size())); }
  size_t row_bytes() const { return row_bytes_; }
  size_t bytes() const { return (batch_.size * row_bytes_) + (free_.capacity() * sizeof(Slot)); }

  void Save(Slot slot, ByteWriter& out) const;
  Slot Load(ByteReader& in);

 private:
  static constexpr size_t kSpareRows = 4096;

  struct Column {
    Type type;
    size_t width = 0;
    std::vector<char> values;
    std::vector<RowState> states;
  };

  Slot Allocate();
  void Resize(uint32_t rows);

  size_t first_;
  std::vector<Column> columns_;
  std::vector<int8_t> retractions_;
  Batch batch_;
  std::vector<Slot> free_;
  Slot limit_ = 0;
  size_t row_bytes_ = sizeof(int8_t);
};

}  // namespace weir::monitors
