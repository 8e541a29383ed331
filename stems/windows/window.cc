#include "stems/windows/window.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "core/limits.h"
#include "core/types/interval.h"
#include "core/types/time/calendar.h"

namespace weir {
namespace {

constexpr int64_t kEpochYear = 1970;
constexpr int64_t kMaxYears = 10'000;
// POSIX offsets may be up to a week.
constexpr int64_t kMaxOffset = 7 * kMicrosPerDay;
// More than the offset of any place, and less than half of the time between two changes of it.
constexpr int64_t kNear = 36 * kMicrosPerHour;
// Before every row and every window that holds one, yet far from overflow.
constexpr int64_t kLongAgo = kMinusInfiniteMicros / 2;

std::string Spell(Interval length) {
  std::string text;
  AppendText(length, text);
  return text;
}

// As whole months, or as days and less than a day, so that equal lengths are spelt alike.
Interval CheckLength(Interval length, std::string_view what) {
  const auto refuse = [&](std::string_view code, std::string_view rule) {
    return Error(code,
                 fmt::format("the {} of a window must {}, not '{}'", what, rule, Spell(length)));
  };
  const __int128 total = TotalMicros(length);
  if (total <= 0) throw refuse(sqlstate::kInvalidParameter, "be more than zero");
  if (length.months != 0 && (length.days != 0 || length.micros != 0)) {
    throw refuse(sqlstate::kInvalidParameter, "be whole months or have no months")
        .Hint("months differ in length; write it in days");
  }
  if (length.months > kMaxYears * 12 || total > __int128{kMaxYears} * 366 * kMicrosPerDay) {
    throw refuse(sqlstate::kLimitExceeded, fmt::format("be at most {} years", kMaxYears));
  }
  if (length.months != 0) return length;
  return {.micros = static_cast<int64_t>(total % kMicrosPerDay),
          .days = static_cast<int32_t>(total / kMicrosPerDay)};
}

int64_t TicksIn(Interval length) {
  return length.months != 0 ? length.months : static_cast<int64_t>(TotalMicros(length));
}

int64_t OrInfinity(int64_t time) { return time > kLastMicros ? kInfiniteMicros : time; }

// The offsets of a zone around some time. They are equal if the clocks do not change near it.
struct ClockChange {
  ClockChange(const Zone& zone, int64_t near)
      : at(near + kNear), before(zone.OffsetAt(near - kNear)), after(zone.OffsetAt(at)) {
    if (before == after) return;
    for (int64_t earlier = near - kNear; at - earlier > 1;) {
      const int64_t middle = earlier + ((at - earlier) / 2);
      (zone.OffsetAt(middle) == before ? earlier : at) = middle;
    }
  }

  // The latest that the clocks have shown by `time`.
  int64_t Reached(int64_t time) const {
    return time < at ? time + before : std::max(time + after, at - 1 + before);
  }
  bool Repeats(Interval size) const { return TotalMicros(size) <= before - after; }

  int64_t at;
  int64_t before;
  int64_t after;
};

// When the clocks first reach or pass `local`.
int64_t FirstReach(const Zone& zone, int64_t local) {
  if (local == kInfiniteMicros) return local;
  const ClockChange change(zone, local);
  const int64_t early = local - change.before;
  return early < change.at ? early : std::max(change.at, local - change.after);
}

}  // namespace

Window Window::Tumble(Interval size, Text zone) {
  size = CheckLength(size, "size");
  Window window = Hop(size, size);
  if (zone.empty()) return window;
  const RowResult<Zone> found = Zone::Parse(zone);
  if (!found) {
    throw Error(sqlstate::kInvalidParameter, fmt::format("time zone \"{}\" is not known", zone))
        .Hint("use an IANA name, such as 'Europe/Berlin'");
  }
  window.zone_ = *found;
  window.zone_name_ = zone;
  return window;
}

Window Window::Hop(Interval slide, Interval size) {
  Window window;
  window.slide_ = CheckLength(slide, "slide");
  window.size_ = CheckLength(size, "size");
  if ((slide.months == 0) != (size.months == 0)) {
    throw Error(sqlstate::kInvalidParameter,
                "the slide and the size of a window must both be in months, or neither")
        .Hint("months differ in length; write both in days");
  }
  window.slide_ticks_ = TicksIn(window.slide_);
  window.size_ticks_ = TicksIn(window.size_);
  const auto windows = static_cast<size_t>(((window.size_ticks_ - 1) / window.slide_ticks_) + 1);
  if (windows > kMaxWindowsPerRow) {
    throw Error(sqlstate::kLimitExceeded,
                fmt::format("each row would be in {} windows, and the limit is {}", windows,
                            kMaxWindowsPerRow))
        .Hint("use a longer slide or a shorter size");
  }
  return window;
}

int64_t Window::StartAtOrBefore(int64_t time) const {
  return zone_name_.empty() ? TimeOf(FirstTickOf(time)) : ZonedStartAtOrBefore(time);
}

int64_t Window::NextStart(int64_t start) const {
  return OrInfinity(zone_name_.empty() ? TimeOf(TickOf(start), slide_ticks_)
                                       : ZonedStartAfter(start));
}

int64_t Window::EndOf(int64_t start) const {
  if (start == kInfiniteMicros) return start;
  return zone_name_.empty() ? OrInfinity(TimeOf(TickOf(start), size_ticks_)) : NextStart(start);
}

int64_t Window::FirstOpenStart(int64_t time) const {
  if (time < kLongAgo || time == kInfiniteMicros) return time;
  time = std::min(time, kLastMicros);
  if (!zone_name_.empty()) return ZonedStartAtOrBefore(time);
  const int64_t closed = TickOf(time) - size_ticks_;
  return OrInfinity(TimeOf(closed - FloorModulo(closed, slide_ticks_), slide_ticks_));
}

int64_t Window::FirstOpenEnd(int64_t time) const {
  return time < kLongAgo ? time : EndOf(FirstOpenStart(time));
}

Window::Span Window::PaneOf(int64_t time) const {
  const int64_t start = StartAtOrBefore(time);
  const Span between_starts{start, NextStart(start)};
  // At most one window ends between two starts.
  const int64_t remainder = size_ticks_ % slide_ticks_;
  if (remainder == 0) return between_starts;
  const int64_t cut = OrInfinity(TimeOf(TickOf(start), remainder));
  return time < cut ? Span{start, cut} : Span{cut, between_starts.end};
}

int64_t Window::longest() const {
  const int64_t length = size_.months == 0 ? size_ticks_ : size_ticks_ * 31 * kMicrosPerDay;
  return zone_name_.empty() ? length : length + std::min(length, kMicrosPerDay);
}

std::string Window::ToString() const {
  return fmt::format("every {} for {}{}{}", Spell(slide_), Spell(size_),
                     zone_name_.empty() ? "" : " in ", zone_name_);
}

int64_t Window::TickOf(int64_t local) const {
  if (size_.months == 0) return local;
  const CivilDate date = CivilDateOf(DayOf(local));
  return ((date.year - kEpochYear) * 12) + date.month - 1;
}

// Infinity if no clock shows that time while there are timestamps.
int64_t Window::TimeOf(int64_t tick, int64_t ticks_later) const {
  __int128 time = __int128{tick} + ticks_later;
  if (size_.months != 0) {
    const int64_t month = tick + ticks_later;
    const CivilDate date{kEpochYear + FloorDivide(month, 12), FloorModulo(month, 12) + 1};
    time = __int128{DaysOf(date)} * kMicrosPerDay;
  }
  return time > kLastMicros + kMaxOffset ? kInfiniteMicros : static_cast<int64_t>(time);
}

int64_t Window::FirstTickOf(int64_t local) const {
  const int64_t tick = TickOf(local);
  return tick - FloorModulo(tick, slide_ticks_);
}

int64_t Window::ZonedStartAtOrBefore(int64_t time) const {
  const ClockChange change(zone_, time);
  if (time >= change.at && change.Repeats(size_)) {
    const int64_t again = TimeOf(FirstTickOf(time + change.after)) - change.after;
    if (again >= change.at) return again;
  }
  return FirstReach(zone_, TimeOf(FirstTickOf(change.Reached(time))));
}

int64_t Window::ZonedStartAfter(int64_t time) const {
  const auto next = [&](int64_t local) { return TimeOf(FirstTickOf(local), slide_ticks_); };
  const ClockChange change(zone_, time);
  if (!change.Repeats(size_)) return FirstReach(zone_, next(change.Reached(time)));
  if (const int64_t start = next(time + change.before) - change.before; start < change.at) {
    return start;
  }
  return next(std::max(time, change.at - 1) + change.after) - change.after;
}

}  // namespace weir
