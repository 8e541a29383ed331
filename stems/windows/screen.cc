#include "stems/windows/screen.h"

#include <string_view>

namespace weir::windows {

Screen::Screen(const WindowMember::Guard& guard, const AggregateCall& call)
    : aggregate_(guard.aggregate), above_(guard.above) {
  if (call.distinct) return;
  const std::string_view name = call.function->doc.name;
  if (name == "min" || name == "max" || name == "avg") bound_ = Bound::kGreatest;
  if (name == "count" || name == "sum") bound_ = Bound::kTotal;
}

void Screen::Disarm() {
  trigger_ = kAlarm;
  leak_ = std::numeric_limits<double>::max();
  brim_ = 0;
}

void Screen::Arm(Watcher& watcher, double threshold, int64_t micros) {
  watcher.trigger = threshold;
  if (bound_ == Bound::kTotal && threshold > 0) {
    // The two shares leave some room for rounding.
    watcher.trigger = 0.5 * threshold;
    leak_ = std::min(leak_, 0.45 * threshold / static_cast<double>(micros));
    brim_ = std::max(brim_, watcher.trigger);
  }
  trigger_ = std::min(trigger_, watcher.trigger);
}

}  // namespace weir::windows
