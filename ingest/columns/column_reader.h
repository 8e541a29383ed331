// Reads the cells of one column as values of its type.
#pragma once

#include <string>

#include "core/arena.h"
#include "core/columns/batch.h"
#include "ingest/cell.h"
#include "ingest/columns/spelling.h"

namespace weir {

// Immutable, and shared between threads.
class ColumnReader {
 public:
  ColumnReader(Column column, Spelling spelling)
      : column_(std::move(column)), spelling_(std::move(spelling)) {}

  const Column& column() const { return column_; }

  // Fills `out` from cells that lie `stride` apart, whose text is padded. Values view the cells'
  // text or `arena`. Returns whether the column accepts them all.
  bool Read(const Cell* cells, size_t stride, Vector& out, Arena& arena) const;

  bool Accepts(RowState state) const {
    return state <= (column_.not_null ? RowState::kValue : RowState::kNull);
  }
  // Why a cell, which Read gave this state, is not accepted.
  std::string Explain(Cell cell, RowState state) const;

 private:
  std::string_view Advice(Cell cell, RowState state) const;

  Column column_;
  Spelling spelling_;
};

// Appends a cell as a JSON value.
void AppendJson(Cell cell, std::string& out);

}  // namespace weir
