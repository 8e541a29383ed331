// What each join is asked to do.
//
// A join has several inputs, and rows say by their port which one they belong to. Every input
// begins with the same number of key columns, of the same types, and rows join only if those are
// equal and not NULL. Rows with equal keys go to one shard.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/expressions/expr.h"
#include "stems/operator.h"

namespace weir {

struct JoinColumn {
  bool operator==(const JoinColumn&) const = default;

  uint32_t port = 0;
  uint32_t column = 0;
};

// low <= to - from <= high, in microseconds, for two timestamp columns that both have a clock. It
// follows from the join's condition, which is tested as well where it is stricter.
struct TimeBound {
  JoinColumn from;
  JoinColumn to;
  int64_t low = 0;
  int64_t high = 0;
};

// Every combination of one row of each input that meets the equalities and bounds, emitted in the
// step that completes it. The rest of the condition is in the filter of whoever reads it.
// Output: all columns of each input in turn. It changes if any input does.
struct InnerJoin {
  std::vector<OperatorInput> inputs;  // Two or more.
  // Besides the keys. The columns of each list have one type, and must be equal and not NULL.
  std::vector<std::vector<JoinColumn>> equalities;
  // Either none, or they link all inputs, of which none retracts; each input has one time column.
  // The join then waits on time, and frees a row once the watermark shows that it can meet no more.
  std::vector<TimeBound> bounds;
};

enum class JoinKind : uint8_t {
  kInner,  // Only in a TableLookup.
  kLeft,
  kFull,  // Not in a TableLookup.
  kSemi,  // Each left row that has a match, once.
  kAnti,  // Each left row that has none.
  kMark,  // Each left row once, and whether it has a match.
};

// A join that keeps rows of port 0, the left, by whether they have a match.
// Output: all columns of the left, then all of the right (kLeft, kFull) or a Boolean (kMark).
//
// With a bound, a row that has no match is emitted once the watermark shows that none can come, and
// nothing is taken back. Without one the output changes, but for a kSemi of inputs that do not.
struct OuterJoin {
  JoinKind kind = JoinKind::kLeft;
  std::vector<OperatorInput> inputs;  // Two.
  // Per member, as to its constants. On the columns of the left and then those of the right. A pair
  // on which it fails is no match.
  ExprPtr condition;
  std::optional<TimeBound> bound;  // Per member. From the left to the right. No input retracts.
};

// The two below keep no state and have one input. Columns keep their clocks.

// Joins each row to a table as it stands, and never revises that. Its input does not retract.
// Output: the input, then `columns` of the table (kInner, kLeft) or a Boolean (kMark).
struct TableLookup {
  JoinKind kind = JoinKind::kInner;
  std::string table;
  ExprPtr condition;  // On the columns of the input, and then all those of the table.
  std::vector<uint32_t> columns;
};

// A row for each element of some arrays, side by side, with NULL where one is shorter than another.
// Output: the input, an element of each array, and the place as a bigint that counts from 1.
// It changes if its input does.
struct Unnest {
  std::vector<uint32_t> arrays;  // Columns of the input.
  bool keeps_empty = false;      // Where it would give no row, it gives one with NULLs.
  bool only_first = false;       // It gives at most one row for each of the input.
  ExprPtr condition;             // If any, which rows of the output it gives.
};

}  // namespace weir
