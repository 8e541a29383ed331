// Aggregates over tumbling and hopping windows, for many queries at once.
//
// An intake is a cell: queries whose filters are the same but for one range share it, whatever
// their windows, aggregates and HAVING.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "stems/specs.h"

namespace weir {

struct WindowMember {
  // Takes only the rows whose `column` is on one side of `constant`, which has the column's type:
  // an integer, a float or a numeric, and is not NULL.
  struct Range {
    uint32_t column = 0;
    bool above = true;
    bool inclusive = false;
    Value constant;
  };
  // Nobody wants a result unless this aggregate is at least (`above`) or at most `threshold`, which
  // is finite. It only saves work: a row that fails it may still be emitted.
  struct Guard {
    uint32_t aggregate = 0;
    bool above = true;
    double threshold = 0;
  };

  IntakeId intake = 0;
  Window window;
  // It emits only windows that start after this. No row that the intake has had so far is newer.
  int64_t newest = kBeginningOfTime;
  absl::InlinedVector<uint32_t, 4> aggregates;  // Those that it reads.
  std::optional<Range> range;
  std::optional<Guard> guard;
};

// Output: the keys, window_start, window_end, then every aggregate that has been added. One that a
// row's member does not read may have any value.
class WindowOperator : public Operator {
 public:
  static std::unique_ptr<WindowOperator> Make(uint32_t time, const OperatorInput& input);

  // The input has one more column from the next step on.
  virtual void AddColumn(Type type) = 0;
  // Aggregates are numbered from 0 in the order of addition.
  virtual void AddAggregate(const AggregateCall& call) = 0;
  virtual void AddMember(MemberId id, const WindowMember& member) = 0;
  // Its number may be used again at once. Its intake is forgotten with the last of its members.
  virtual void DropMember(MemberId id) = 0;
  // Called after a series of the changes above, before the next step, Save or Load.
  virtual void Settle() = 0;
};

}  // namespace weir
