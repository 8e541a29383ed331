// Collects a SteM's output a row at a time, and emits it in batches.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "core/arena.h"
#include "stems/operator.h"

namespace weir {

// Lives for one call of Advance or Replay, which ends with Flush. It copies what it is given.
//   buffer.Begin(member, 1); buffer.AddPacked(key, 2); buffer.Add(value);
class ChangeBuffer {
 public:
  ChangeBuffer(std::span<const Type> types, Emit emit) : types_(types), emit_(emit) {}

  // Starts a row, whose columns must then all be added, in order.
  void Begin(MemberId member, int diff);
  void Add(Datum value);
  // Keeps an error as it is.
  void Add(const Vector& column, uint32_t row);
  // `count` columns, as PackRow gave them.
  void AddPacked(std::string_view packed, size_t count);

  void Flush();

 private:
  void Allocate();

  std::span<const Type> types_;
  Emit emit_;
  Arena arena_;
  Changes changes_;
  uint32_t capacity_ = 0;
  MemberId* members_ = nullptr;
  int8_t* diffs_ = nullptr;
  size_t next_column_ = 0;
};

}  // namespace weir
