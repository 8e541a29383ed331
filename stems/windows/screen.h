// Rules windows out before they are put together, from one look at each slice as it closes.
//
// A minimum, maximum or average of a window is no greater than that of one of its slices. A count
// or a sum is followed by a leaky bucket, which is too slow to lose half of any threshold within
// the length of a window. Either way a window can reach a threshold only if one of its slices
// raises an alarm. Other aggregates, and members with no guard, take every slice for an alarm.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "stems/windows/window_operator.h"

namespace weir::windows {

// For the views of one cell that guard one aggregate from one side.
class Screen {
 public:
  struct Watcher {
    uint32_t view = 0;
    uint32_t serial = 0;
    double trigger = 0;  // The lowest reading that is an alarm for it.
  };
  static constexpr double kAlarm = std::numeric_limits<double>::infinity();

  Screen() = default;
  Screen(const WindowMember::Guard& guard, const AggregateCall& call);

  bool Like(const Screen& other) const {
    return aggregate_ == other.aggregate_ && above_ == other.above_;
  }

  // Its limits are set by calling Disarm, and then Arm for each watcher with its loosest threshold
  // and its longest window.
  void Disarm();
  void Arm(Watcher& watcher, double threshold, int64_t micros);

  // The reading after a slice with this estimate, which ends `micros` after the one before. `level`
  // is what each group keeps for it, and starts as 0.
  double Read(double estimate, double micros, double& level) const {
    // Anything larger might overflow in a merge, and the error must be seen.
    constexpr double kLargest = 1e30;
    if (!(std::abs(estimate) < kLargest)) return kAlarm;
    if (bound_ == Bound::kGreatest) return Oriented(estimate);
    const double left = std::max(level - (leak_ * micros), 0.0);
    level = std::min(left + std::max(Oriented(estimate), 0.0), brim_);
    return level;
  }
  // So that greater is nearer to passing the guard.
  double Oriented(double value) const { return above_ ? value : -value; }

  // Whether Read may be called.
  bool reads() const { return bound_ != Bound::kNone; }
  std::optional<uint32_t> aggregate() const { return aggregate_; }
  // The lowest of all watchers.
  double trigger() const { return trigger_; }
  const auto& watchers() const { return watchers_; }
  auto& watchers() { return watchers_; }

 private:
  enum class Bound : uint8_t { kNone, kGreatest, kTotal };

  std::optional<uint32_t> aggregate_;
  bool above_ = true;
  Bound bound_ = Bound::kNone;
  double trigger_ = 0;
  double leak_ = 0;  // For each microsecond.
  double brim_ = 0;  // An alarm for all.
  absl::InlinedVector<Watcher, 1> watchers_;
};

}  // namespace weir::windows
