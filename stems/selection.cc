#include "stems/selection.h"

#include <numeric>

namespace weir {

Batch Select(const Batch& batch, RowIndexes rows, Arena& arena) {
  Batch selected{static_cast<uint32_t>(rows.size())};
  selected.columns.reserve(batch.columns.size());
  for (const Vector& column : batch.columns) selected.columns.push_back(column.Gather(rows, arena));
  return selected;
}

Changes Select(const Changes& changes, RowIndexes rows, Arena& arena) {
  return {Select(changes.rows, rows, arena), Select(changes.owners, rows, arena),
          Select(changes.diffs, rows, arena), changes.port};
}

void Own(Batch& selected, Arena& arena) {
  for (Vector& column : selected.columns) {
    if (column.is_constant()) {  // Gathering left it where it was.
      constexpr uint32_t kOnlyRow[] = {0};
      Vector own = Vector::Allocate(column.type(), 1, arena);
      own.Scatter(column, kOnlyRow);
      column = own.Broadcast(selected.size);
    }
    column.CopyContents(arena);
  }
}

Batch Copy(const Batch& batch, uint32_t rows, Arena& arena) {
  auto* all = arena.Allocate<uint32_t>(rows);
  std::iota(all, all + rows, 0);
  Batch copy = Select(batch, {all, rows}, arena);
  Own(copy, arena);
  return copy;
}

}  // namespace weir
