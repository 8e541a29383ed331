#include "stems/monitors/row_store.h"

#include <algorithm>

#include "stems/aggregates/state/estimates.h"

namespace weir::monitors {

double NumberAt(const Vector& column, uint32_t row) {
  if (column.state(row) != RowState::kValue) return kNoEstimate;
  return VisitType(column.type().id, [&]<typename T>(T) -> double {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(column.Get<T>(row));
    if constexpr (std::is_same_v<T, Numeric>) return RoughDouble(column.Get<T>(row));
    return kNoEstimate;
  });
}

void RowStore::Follow(std::span<const Type> types) {
  if (batch_.columns.size() == types.size()) return;
  for (const Type type : types.subspan(first_ + columns_.size())) {
    columns_.push_back({type, VisitType(type.id, []<typename T>(T) { return sizeof(T); })});
    row_bytes_ += columns_.back().width + sizeof(RowState);
  }
  Resize(batch_.size);
}

void RowStore::Add(const Batch& input, RowIndexes rows, std::span<Slot> slots) {
  for (Slot& slot : slots) slot = Allocate();
  for (size_t column = first_; column < batch_.columns.size(); ++column) {
    const Vector from = input.columns[column];
    Vector to = batch_.columns[column];
    VisitType(from.type().id, [&]<typename T>(T) {
      for (size_t i = 0; i < rows.size(); ++i) {
        const RowState state = from.state(rows[i]);
        to.Set(slots[i], state == RowState::kValue ? from.Get<T>(rows[i]) : T{});
        to.SetState(slots[i], state);
      }
    });
  }
}

void RowStore::Save(Slot slot, ByteWriter& out) const {
  out.Write<uint32_t>(columns_.size());
  for (const Column& column : columns_) {
    out.Write(column.states[slot]);
    out.WriteBytes({&column.values[slot * column.width], column.width});
  }
}

Slot RowStore::Load(ByteReader& in) {
  const Slot slot = Allocate();
  const size_t saved = std::min<size_t>(in.Read<uint32_t>(), columns_.size());
  for (Column& column : std::span(columns_).first(saved)) {
    column.states[slot] = in.Read<RowState>();
    in.ReadBytes().copy(&column.values[slot * column.width], column.width);
  }
  return slot;
}

Slot RowStore::Allocate() {
  if (free_.empty()) {
    if (limit_ == batch_.size) Resize(std::max(2 * limit_, 16U));
    return limit_++;
  }
  const Slot slot = free_.back();
  free_.pop_back();
  return slot;
}

void RowStore::Resize(uint32_t rows) {
  retractions_.resize(rows, -1);
  batch_.size = rows;
  batch_.columns.resize(first_);
  for (Column& column : columns_) {
    column.values.resize(rows * column.width);
    column.states.resize(rows, RowState::kNull);
    batch_.columns.emplace_back(column.type, rows, column.values.data(), column.states.data());
  }
}

}  // namespace weir::monitors
