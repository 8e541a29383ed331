#include "core/columns/parameter_table.h"

namespace weir {

ParameterTable::ParameterTable(std::span<const Type> types) {
  for (const Type type : types) columns_.push_back({.type = type});
}

uint32_t ParameterTable::Add(std::span<const Datum> values) {
  if (columns_.empty()) return 0;
  if (free_rows_.empty()) free_rows_.push_back(rows_++);
  const uint32_t row = free_rows_.back();
  free_rows_.pop_back();

  for (size_t i = 0; i < columns_.size(); ++i) {
    Cells& cells = columns_[i];
    cells.values.resize(rows_ * WidthOf(cells.type.id));
    cells.states.resize(rows_);
    Datum value = values[i];
    if (IsVariableLength(cells.type.id) || cells.type.id == TypeId::kRegex) {
      cells.owners.resize(rows_);
      cells.owners[row] = std::make_unique<Value>(value);
      value = cells.owners[row]->datum();
    }
    column(i).Set(row, value);
  }
  return row;
}

void ParameterTable::Remove(uint32_t row) {
  if (columns_.empty()) return;
  for (Cells& cells : columns_) {
    cells.states[row] = RowState::kNull;
    if (!cells.owners.empty()) cells.owners[row].reset();
  }
  free_rows_.push_back(row);
}

Vector ParameterTable::column(size_t index) const {
  // A vector has no read-only form; readers of the table only gather from it.
  auto& cells =
      const_cast<Cells&>(columns_[index]);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
  return {cells.type, rows_, cells.values.data(), cells.states.data()};
}

}  // namespace weir
