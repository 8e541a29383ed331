#include "queries/bind/joins/join_clocks.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <utility>

#include "queries/bind/stateful/clocks.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

ClockPtr Behind(ClockPtr clock, int64_t micros) {
  return std::make_shared<Clock>(
      Clock{.kind = Clock::Kind::kBehind, .inputs = {std::move(clock)}, .micros = micros});
}

// Each later row of the output is made by a later row of some input, or by the lack of one. So one
// input's time in it is behind the clocks by no more than the others' times can be ahead of it.
class JoinClocks {
 public:
  // There is a bound for each two inputs.
  JoinClocks(std::span<const OperatorInput> inputs, std::span<const TimeBound> bounds,
             Operation& operation)
      : inputs_(inputs), bounds_(bounds), operation_(operation), times_(inputs.size()) {
    for (const TimeBound& bound : bounds) {
      times_[bound.from.port] = bound.from.column;
      times_[bound.to.port] = bound.to.column;
    }
    for (uint32_t port = 0; port < inputs.size(); ++port) {
      clocks_.push_back(ClockOfOutput(BranchesOf(operation, port), times_[port]));
    }
    operation.clock = LeastOf(clocks_);
    operation.clocks.resize(operation.output.size());
  }

  // A bound of a window that may be NULL cannot close groups, since NULL would be one of them.
  void Set(uint32_t port, bool nullable) {
    uint32_t offset = 0;
    for (const OperatorInput& input : inputs_.first(port)) offset += input.types.size();
    int64_t lag = 0;
    for (uint32_t other = 0; other < inputs_.size(); ++other)
      lag = std::max(lag, Lead(port, other));

    const bool closes = lag == 0 && !nullable;
    if (closes && clocks_[port]->kind == Clock::Kind::kWindowEnd) {
      KeepWindows(port, offset);
    } else {
      operation_.clocks[offset + times_[port]] =
          closes ? operation_.clock : Behind(operation_.clock, lag);
    }
  }

 private:
  // By how much at most the time of `other` is after that of `port`.
  int64_t Lead(uint32_t port, uint32_t other) const {
    for (const TimeBound& bound : bounds_) {
      if (bound.from.port == port && bound.to.port == other) return bound.high;
      if (bound.from.port == other && bound.to.port == port) return -bound.low;
    }
    return 0;
  }

  // A window is open while any input can still bring a row for it.
  void KeepWindows(uint32_t port, uint32_t offset) {
    absl::InlinedVector<ClockPtr, 2> before_end;
    for (uint32_t other = 0; other < inputs_.size(); ++other) {
      before_end.push_back(Lead(port, other) < 0 ? clocks_[other] : Behind(clocks_[other], 1));
    }
    const ClockPtr time = LeastOf(before_end);
    for (uint32_t column = 0; column < inputs_[port].types.size(); ++column) {
      const ClockPtr own = ClockOfOutput(BranchesOf(operation_, port), column);
      if (!AreOfSameWindows(clocks_[port], own)) continue;
      operation_.clocks[offset + column] = std::make_shared<Clock>(
          Clock{.kind = own->kind, .window = own->window, .inputs = {time}});
    }
  }

  std::span<const OperatorInput> inputs_;
  std::span<const TimeBound> bounds_;
  Operation& operation_;
  absl::InlinedVector<uint32_t, 2> times_;   // The time column of each input,
  absl::InlinedVector<ClockPtr, 2> clocks_;  // and its clock.
};

}  // namespace

void SetClocksOfJoin(const InnerJoin& spec, Operation& operation) {
  if (spec.bounds.empty()) return;
  JoinClocks clocks(spec.inputs, spec.bounds, operation);
  for (uint32_t port = 0; port < spec.inputs.size(); ++port) clocks.Set(port, false);
}

void SetClocksOfJoin(const OuterJoin& spec, Operation& operation) {
  if (!spec.bound) return;
  JoinClocks clocks(spec.inputs, {&*spec.bound, 1}, operation);
  clocks.Set(0, spec.kind == JoinKind::kFull);
  if (ShowsRight(spec.kind)) clocks.Set(1, true);
}

}  // namespace weir
