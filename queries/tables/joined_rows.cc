#include "queries/tables/joined_rows.h"

#include <algorithm>
#include <utility>

#include "stems/selection.h"

namespace weir {

void JoinedRows::CloseRow() {
  const bool matched = std::exchange(matched_, false);
  const RowState failure = std::exchange(failure_, RowState::kValue);
  if (!matched && IsError(failure)) fail_(input_.owners[open_row_], failure);
  if (spec_.kind == JoinKind::kMark || matched == (spec_.kind == JoinKind::kSemi))
    Append(open_row_, matched ? 0 : kNoRow);
}

void JoinedRows::Finish() {
  CloseRowsBefore(input_.rows.size);
  if (size_ > 0) Flush();
}

void JoinedRows::Flush() {
  arena_.Reset();
  const RowIndexes rows(rows_.data(), size_);
  const std::span<const RowId> matches(matches_.data(), std::exchange(size_, 0));
  Batch batch =
      AreAllRows(rows, input_.rows.size) ? input_.rows : Select(input_.rows, rows, arena_);
  for (const uint32_t column : spec_.columns)
    batch.columns.push_back(table_.Gather(column, matches, arena_));
  if (spec_.kind == JoinKind::kMark) {
    Vector& marks = batch.columns.emplace_back(Vector::Allocate(TypeId::kBool, batch.size, arena_));
    for (uint32_t i = 0; i < batch.size; ++i) marks.Set<bool>(i, matches[i] != kNoRow);
  }
  output_(batch, rows);
}

bool AreAllRows(RowIndexes rows, uint32_t size) {
  return rows.size() == size && rows.back() + 1 == size &&
         std::ranges::adjacent_find(rows) == rows.end();
}

}  // namespace weir
