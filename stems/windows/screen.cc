#include "stems/windows/screen.h"

#include <string_view>

namespace weir::windows {

Screen::Screen(const AggregateCall& call, bool above, uint16_t& totals) : above_(above) {
  if (call.distinct) return;
  const std::string_view name = call.function->doc.name;
  if (name == "min" || name == "max" || name == "avg") {
    bound_ = Bound::kGreatest;
    averages_ = name == "avg" && !call.filter;
  } else if ((name == "count" || name == "sum") && totals < std::numeric_limits<uint16_t>::max()) {
    bound_ = Bound::kTotal;
    total_ = totals++;
  }
  counts_ = !reads() || name == "count";
  if (!counts_) column_ = call.arguments[0];
}

void Screen::Disarm() {
  trigger_ = kAlarm;
  leak_ = std::numeric_limits<double>::max();
}

double Screen::Arm(double threshold, int64_t micros) {
  double trigger = threshold;
  if (bound_ == Bound::kTotal && threshold > 0) {
    // The two shares leave some room for rounding.
    trigger = 0.35 * threshold;
    leak_ = std::min(leak_, 0.6 * threshold / static_cast<double>(micros + Tolerance(micros)));
  }
  trigger_ = std::min(trigger_, trigger);
  return trigger;
}

}  // namespace weir::windows
