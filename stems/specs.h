// What each stateful operator is asked to do. Numbers are columns of its input.
//
// The first `keys` columns of the input are the key: rows of one intake with equal keys go to one
// shard. A `time` is a timestamp column, with or without zone; an operator that has one waits for
// the watermark, gets no retractions and emits none (but for Expiry), and passes over a row whose
// time is NULL or infinite unless it says otherwise. Fields that are marked "per member" may differ
// among the members of one operator.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/columns/sort_key.h"
#include "stems/aggregates/aggregate.h"
#include "stems/joins/join_specs.h"
#include "stems/operator.h"
#include "stems/over/frame_bound.h"
#include "stems/windows/window.h"

namespace weir {

// GROUP BY or DISTINCT, kept up to date. With no key, it has one row even before any input.
// Output: the keys, then the aggregates. It changes.
struct RunningGroups {
  std::vector<AggregateCall> aggregates;
};

// GROUP BY the window and the keys, emitted when the window closes.
// Output: the keys, window_start, window_end, then the aggregates.
struct WindowGroups {
  uint32_t time = 0;
  Window window;  // Per member.
  std::vector<AggregateCall> aggregates;
};

// The same for the sessions of each key. A session ends one gap after its last row, and a row at
// its end starts the next.
struct SessionGroups {
  uint32_t time = 0;
  int64_t gap_micros = 0;  // Per member.
  std::vector<AggregateCall> aggregates;
};

// Each row once for each window that holds it, emitted when that window closes.
// Output: the input, window_start, window_end.
struct WindowRows {
  uint32_t time = 0;
  Window window;  // Per member.
};

// The same for the sessions of each key.
struct SessionRows {
  uint32_t time = 0;
  int64_t gap_micros = 0;  // Per member.
};

// The rows for which time > watermark - age, or >= if `inclusive`. The end of the input does not
// move the watermark. Output: the input. It changes.
struct Expiry {
  uint32_t time = 0;
  Interval age;            // Per member.
  bool inclusive = false;  // Per member.
};

enum class Ranking : uint8_t { kRowNumber, kRank, kDenseRank };

// The rows of each key whose rank is over `offset` and at most `offset` + `limit`. Ties of
// kRowNumber break on the remaining columns. Output: the input, then the rank as a bigint if
// `numbered`. It changes, unless it has a `time`, which is one of the keys: a key's rows are then
// emitted once, in order, when the watermark is past that time, or for NULL at the end of the
// input.
struct TopRows {
  std::vector<SortKey> order;
  Ranking ranking = Ranking::kRowNumber;
  bool numbered = false;
  std::optional<uint32_t> time;
  int64_t offset = 0;  // Per member.
  int64_t limit = 0;   // Per member.
};

// A call with OVER.
struct OverCall {
  enum class Kind : uint8_t {
    kAggregate,
    kRowNumber,
    kRank,
    kDenseRank,
    kLag,  // Arguments: the value, then the default. A negative `offset` makes it lead.
    kFirstValue,
    kLastValue,
    kNthValue,  // `offset` counts from 1.
    // These three need the whole partition.
    kPercentRank,
    kCumeDist,
    kNtile,  // Into `offset` parts.
  };
  struct Bound {
    using Kind = FrameBoundKind;
    Kind kind = Kind::kCurrentRow;
    // Not negative. A bigint for ROWS. For RANGE, which then has one sort key: an interval for a
    // time or an interval, a bigint for an integer, a double for a float, or a numeric.
    Value distance;
  };

  Kind kind = Kind::kAggregate;
  AggregateCall call;  // The other kinds use only its type and arguments.
  int64_t offset = 0;
  bool by_rows = false;  // ROWS, not RANGE.
  Bound start{Bound::Kind::kUnboundedPreceding};
  Bound end;
};

// Calls that share PARTITION BY, which is the key, and ORDER BY. Rows that tie keep their order of
// arrival. Output: the input, then the calls. With no calls, it only sorts.
struct Over {
  enum class Mode : uint8_t {
    // The first sort key is `time`, ascending. A row is emitted, in order within its key, once the
    // watermark is past it and its frames are complete. Rows whose time is NULL or infinite count.
    kInTime,
    // A key's rows are emitted, in order, when the watermark is past `time`, which is one of the
    // keys; or, with no `time`, at the end of the input.
    kOnClose,
    // The output changes, and ties break on the remaining columns.
    kChanging,
  };

  Mode mode = Mode::kInTime;
  std::optional<uint32_t> time;
  std::vector<SortKey> order;
  std::vector<OverCall> calls;
};

// Each step's netted changes as rows, retractions first. It has no key.
// Output: the input, then the diff as an integer and the step's clock as a timestamptz.
struct ChangeLog {};

using OperatorSpec =
    std::variant<RunningGroups, WindowGroups, SessionGroups, WindowRows, SessionRows, Expiry,
                 TopRows, Over, ChangeLog, InnerJoin, OuterJoin, TableLookup, Unnest>;

// An operator whose members each have an intake of their own: all but WindowGroups.
class PlainOperator : public Operator {
 public:
  // `spec` is like the one that it was made from. `newest` is the newest time that its input had
  // seen, or kBeginningOfTime: the member emits no window that may lack earlier rows, which is one
  // that starts at or before `newest`, or a session that starts less than a gap after it.
  virtual void AddMember(MemberId /*member*/, const OperatorSpec& /*spec*/, int64_t /*newest*/) {}
};

std::unique_ptr<PlainOperator> MakeOperator(const RunningGroups& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const SessionGroups& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const WindowRows& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const SessionRows& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const Expiry& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const TopRows& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const Over& spec, const OperatorInput& input);
std::unique_ptr<PlainOperator> MakeOperator(const ChangeLog& spec, const OperatorInput& input);

}  // namespace weir
