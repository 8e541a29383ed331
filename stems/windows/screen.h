// Rules windows out before they are put together, from one look at each part of them: a slice as it
// closes, or a row as it is held.
//
// A minimum, maximum or average of a window is no greater than that of one of its parts. A count or
// a sum is followed by a leaky bucket, which is too slow to lose all of any threshold while a
// window fills. Either way a window can reach a threshold only if one of its parts raises an alarm.
// Other aggregates, and members with no guard, take every part for an alarm.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "stems/aggregates/aggregate.h"

namespace weir::windows {

// The leaky buckets of one group.
struct Levels {
  // Moves the clock on for a part, and tells how many microseconds ahead of it that was.
  double Advance(int64_t time) {
    int64_t ahead = 0;
    if (__builtin_sub_overflow(time, clock, &ahead)) {
      ahead =
          time > clock ? std::numeric_limits<int64_t>::max() : std::numeric_limits<int64_t>::min();
    }
    clock = std::max(clock, time);
    return static_cast<double>(ahead);
  }

  int64_t clock = std::numeric_limits<int64_t>::min();  // The newest time of a part so far.
  absl::InlinedVector<double, 2> totals;
};

// For the views of one cell that guard one aggregate from one side.
class Screen {
 public:
  static constexpr double kAlarm = std::numeric_limits<double>::infinity();

  Screen() = default;
  // `totals` counts the cell's leaky buckets.
  Screen(const AggregateCall& call, bool above, uint16_t& totals);

  // How far behind the clock a part may be, in a cell with a window this short.
  static int64_t Tolerance(int64_t micros) { return micros / 4; }

  // Its limits are set by calling Disarm, and then Arm for each view with its loosest threshold and
  // its longest window. That gives the lowest reading that is an alarm for the view.
  void Disarm();
  double Arm(double threshold, int64_t micros);

  // The reading after a part with this estimate, which is `ahead` microseconds ahead of the clock.
  double Read(double estimate, double ahead, double tolerance, Levels& levels) const {
    // Anything larger might overflow in a merge, and the error must be seen.
    constexpr double kLargest = 1e30;
    const bool usable = std::abs(estimate) < kLargest;
    if (bound_ == Bound::kGreatest) return usable ? Oriented(estimate) : kAlarm;
    if (!usable || ahead < -tolerance) return kAlarm;
    if (total_ >= levels.totals.size()) levels.totals.resize(total_ + 1);
    double& level = levels.totals[total_];
    level =
        std::max(level - (leak_ * std::max(ahead, 0.0)), 0.0) + std::max(Oriented(estimate), 0.0);
    return level;
  }
  // So that greater is nearer to passing the guard.
  double Oriented(double value) const { return above_ ? value : -value; }

  // Whether Read may be called.
  bool reads() const { return bound_ != Bound::kNone; }
  // Whether an alarm concerns only the members whose ranges hold the part that raised it.
  bool blames_parts() const { return bound_ == Bound::kGreatest; }
  // Of every row, with no FILTER.
  bool averages() const { return averages_; }
  bool above() const { return above_; }
  // The column whose value is the estimate of one row. Without one, that is 1.
  std::optional<uint32_t> column() const { return counts_ ? std::nullopt : std::optional(column_); }
  // The lowest of all views.
  double trigger() const { return trigger_; }

 private:
  enum class Bound : uint8_t { kNone, kGreatest, kTotal };

  double trigger_ = 0;
  double leak_ = 0;  // For each microsecond.
  uint32_t column_ = 0;
  uint16_t total_ = 0;
  Bound bound_ = Bound::kNone;
  bool above_ : 1 = true;
  bool counts_ : 1 = true;
  bool averages_ : 1 = false;
};

}  // namespace weir::windows
