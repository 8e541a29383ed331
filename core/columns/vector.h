// A column of values of one type.
#pragma once

#include <cstdint>
#include <span>

#include "core/arena.h"
#include "core/row_result.h"
#include "core/types/datum.h"
#include "core/types/type.h"

namespace weir {

using RowIndexes = std::span<const uint32_t>;

// A view, cheap to copy, of memory that an arena, a batch or a parameter table owns. A row's value
// means nothing unless its state is kValue. A constant vector stores one row, which stands for all.
class Vector {
 public:
  Vector() = default;
  Vector(Type type, uint32_t size, void* values, RowState* states)
      : values_(values), states_(states), type_(type), size_(size) {}

  // Values and states are uninitialised.
  static Vector Allocate(Type type, uint32_t size, Arena& arena);
  // Views the contents of a variable-length `value`.
  static Vector Constant(Type type, Datum value, uint32_t size, Arena& arena);

  Type type() const { return type_; }
  uint32_t size() const { return size_; }
  bool is_constant() const { return row_mask_ == 0; }

  RowState state(uint32_t row) const { return states_[row & row_mask_]; }
  template <typename T>
  const T& Get(uint32_t row) const {
    return static_cast<const T*>(values_)[row & row_mask_];
  }
  // For loops over a vector that is not constant.
  template <typename T>
  const T* values() const {
    return static_cast<const T*>(values_);
  }
  const RowState* states() const { return states_; }
  // NULL for a row with an error, too.
  Datum GetDatum(uint32_t row) const;

  // The setters are for whoever allocated the vector. They copy no variable-length contents.
  void SetState(uint32_t row, RowState state) { states_[row] = state; }
  template <typename T>
  void Set(uint32_t row, const T& value) {
    static_cast<T*>(values_)[row] = value;
    states_[row] = RowState::kValue;
  }
  template <typename T>
  void Set(uint32_t row, const RowResult<T>& result) {
    if (result) {
      Set(row, *result);
    } else {
      SetState(row, result.state());
    }
  }
  void Set(uint32_t row, const Datum& value);

  // Row i of the result is row rows[i] of this vector.
  Vector Gather(RowIndexes rows, Arena& arena) const;
  // Row rows[i] of this vector becomes row i of `source`.
  void Scatter(const Vector& source, RowIndexes rows);
  // Makes its variable-length values view copies in `arena`. For whoever allocated the vector.
  void CopyContents(Arena& arena);
  // A constant vector of `size` copies of the first row.
  Vector Broadcast(uint32_t size) const;
  Vector Slice(uint32_t begin, uint32_t size) const;

 private:
  void* values_ = nullptr;
  RowState* states_ = nullptr;
  Type type_;
  uint32_t size_ = 0;
  uint32_t row_mask_ = ~0U;
};

}  // namespace weir
