// The rows of one key on their way through the calls of an OVER. They are appended in order,
// emitted in order, and dropped once no frame can reach them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "stems/aggregates/accumulators.h"
#include "stems/held/row_log.h"

namespace weir {

inline constexpr StateId kNoState = std::numeric_limits<StateId>::max();

// Where one frame stands in one partition. Its numbers are rows, and never decrease.
struct RowCursor {
  int64_t start = 0;
  int64_t end = 0;
  // The frame of the last row emitted ended at `filled`. The rest belongs to FrameAggregates.
  int64_t filled = 0;
  int64_t split = 0;
  StateId back = kNoState;
};

struct OverPartition {
  struct Note {
    int64_t time = 0;  // Only if the rows are in order of event time.
    StateId state = kNoState;
    uint32_t follows_peer = 0;
  };
  // Of the next row to emit.
  struct Position {
    int64_t row = 0;
    int64_t peers_begin = 0;
    int64_t peers_end = 0;
    int64_t dense_rank = 0;
  };

  bool all_emitted() const { return next.row == rows.limit(); }
  // Some may be kNoState.
  void ForEachState(auto visit) const {
    for (int64_t row = rows.first(); row < rows.limit(); ++row) visit(rows.note(row).state);
    for (const RowCursor& cursor : cursors) visit(cursor.back);
  }
  size_t bytes() const {
    return rows.bytes() + (cursors.capacity() * sizeof(RowCursor)) +
           (pinned.capacity() * sizeof(std::string)) + pinned_bytes;
  }

  RowLog<Note> rows;
  Position next;
  std::vector<RowCursor> cursors;  // By frame.
  // By call: the packed first or nth value of a frame that starts with the partition, once known.
  std::vector<std::string> pinned;
  size_t pinned_bytes = 0;
};

}  // namespace weir
