// Makes the output of a TableLookup from the pairs that it finds.
#pragma once

#include <array>
#include <cstdint>

#include "stems/expander.h"
#include "stems/joins/join_specs.h"
#include "stems/joins/stored_rows.h"

namespace weir {

// Lives for one batch of the input.
class JoinedRows {
 public:
  JoinedRows(const TableLookup& spec, const StoredRows& table, const Changes& input, Arena& arena,
             Expander::Output output, Fail fail)
      : spec_(spec),
        table_(table),
        input_(input),
        arena_(arena),
        output_(output),
        fail_(fail),
        shows_pairs_(spec.kind == JoinKind::kInner || spec.kind == JoinKind::kLeft) {}

  // If not, one match settles a row, and any failures with it.
  bool shows_pairs() const { return shows_pairs_; }

  // A pair that meets the condition, if `verdict` is kValue, or else fails on it. They come in the
  // order of the input's rows.
  void Add(uint32_t row, RowId match, RowState verdict) {
    CloseRowsBefore(row);
    if (verdict == RowState::kValue) {
      matched_ = true;
      if (shows_pairs_) Append(row, match);
    } else if (shows_pairs_) {
      fail_(input_.owners[row], verdict);
    } else {
      failure_ = verdict;
    }
  }
  void Finish();

 private:
  void CloseRowsBefore(uint32_t row) {
    if (spec_.kind == JoinKind::kInner) return;
    for (; open_row_ < row; ++open_row_) CloseRow();
  }
  void CloseRow();
  void Append(uint32_t row, RowId match) {
    rows_[size_] = row;
    matches_[size_] = match;
    if (++size_ == kBatchRows) Flush();
  }
  void Flush();

  const TableLookup& spec_;
  const StoredRows& table_;
  const Changes& input_;
  Arena& arena_;
  Expander::Output output_;
  Fail fail_;
  bool shows_pairs_;

  uint32_t open_row_ = 0;  // Whose pairs are coming,
  bool matched_ = false;   // and what they have shown.
  RowState failure_ = RowState::kValue;

  uint32_t size_ = 0;
  std::array<uint32_t, kBatchRows> rows_{};
  std::array<RowId, kBatchRows> matches_{};  // For a mark, any row or kNoRow.
};

// Whether rows that never decrease are those from 0 to `size` - 1, each once.
bool AreAllRows(RowIndexes rows, uint32_t size);

}  // namespace weir
