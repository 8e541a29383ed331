// Picks rows out of batches and changes.
#pragma once

#include <span>

#include "core/arena.h"
#include "stems/operator.h"

namespace weir {

// Item i of each result is item rows[i] of what was given. An empty span stays empty.
template <typename T>
std::span<const T> Select(std::span<const T> items, RowIndexes rows, Arena& arena) {
  if (items.empty()) return {};
  T* selected = arena.Allocate<T>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) selected[i] = items[rows[i]];
  return {selected, rows.size()};
}
Batch Select(const Batch& batch, RowIndexes rows, Arena& arena);
Changes Select(const Changes& changes, RowIndexes rows, Arena& arena);

// Makes a batch that Select gave view nothing but `arena`.
void Own(Batch& selected, Arena& arena);
// The first `rows` rows, viewing nothing but `arena`.
Batch Copy(const Batch& batch, uint32_t rows, Arena& arena);

}  // namespace weir
