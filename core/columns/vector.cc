#include "core/columns/vector.h"

#include <cstring>

namespace weir {
namespace {

// Copies rows as plain bytes, since those of NULL rows are not valid objects.
template <typename Mapping>
void CopyRows(TypeId type, size_t count, const void* from_values, const RowState* from_states,
              void* to_values, RowState* to_states, Mapping from_and_to) {
  VisitType(type, [&]<typename T>(T) {
    constexpr size_t kWidth = WidthOf(kTypeIdOf<T>);
    for (size_t i = 0; i < count; ++i) {
      const auto [from, to] = from_and_to(i);
      std::memcpy(static_cast<char*>(to_values) + (to * kWidth),
                  static_cast<const char*>(from_values) + (from * kWidth), kWidth);
      to_states[to] = from_states[from];
    }
  });
}

}  // namespace

Vector Vector::Allocate(Type type, uint32_t size, Arena& arena) {
  return {type, size, arena.AllocateAligned(size * WidthOf(type.id)),
          arena.Allocate<RowState>(size)};
}

Vector Vector::Constant(Type type, Datum value, uint32_t size, Arena& arena) {
  Vector one = Allocate(type, 1, arena);
  one.Set(0, value);
  return one.Broadcast(size);
}

Datum Vector::GetDatum(uint32_t row) const {
  if (state(row) != RowState::kValue) return Datum::Null(type_.id);
  return VisitType(type_.id, [&]<typename T>(T) { return Datum::Of(Get<T>(row)); });
}

void Vector::Set(uint32_t row, const Datum& value) {
  if (value.is_null()) {
    SetState(row, RowState::kNull);
  } else {
    VisitType(type_.id, [&]<typename T>(T) { Set(row, value.As<T>()); });
  }
}

Vector Vector::Gather(RowIndexes rows, Arena& arena) const {
  if (is_constant()) return Broadcast(rows.size());
  const Vector result = Allocate(type_, rows.size(), arena);
  CopyRows(type_.id, rows.size(), values_, states_, result.values_, result.states_,
           [rows](size_t i) { return std::pair<size_t, size_t>(rows[i], i); });
  return result;
}

void Vector::Scatter(const Vector& source, RowIndexes rows) {
  CopyRows(type_.id, rows.size(), source.values_, source.states_, values_, states_,
           [rows, mask = source.row_mask_](size_t i) {
             return std::pair<size_t, size_t>(i & mask, rows[i]);
           });
}

void Vector::CopyContents(Arena& arena) {
  VisitType(type_.id, [&]<typename T>(T) {
    if constexpr (VariableLength<T>) {
      for (uint32_t row = 0; row < (is_constant() ? 1 : size_); ++row) {
        if (states_[row] == RowState::kValue)
          Set(row, T{arena.Copy(Datum::Of(Get<T>(row)).bytes())});
      }
    }
  });
}

Vector Vector::Broadcast(uint32_t size) const {
  Vector result(type_, size, values_, states_);
  result.row_mask_ = 0;
  return result;
}

Vector Vector::Slice(uint32_t begin, uint32_t size) const {
  if (is_constant()) return Broadcast(size);
  return {type_, size, static_cast<char*>(values_) + (begin * WidthOf(type_.id)), states_ + begin};
}

}  // namespace weir
