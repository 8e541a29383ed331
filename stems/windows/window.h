// Where tumbling and hopping windows begin and end. They include the start and exclude the end, and
// align to 1970-01-01, on the clocks of a zone if they have one.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <utility>

#include "core/types/scalars.h"
#include "core/types/time/zone.h"

namespace weir {

// Times are microseconds since 1970, and finite unless said otherwise. A start or an end that would
// be after the last timestamp is infinity.
//
// In a zone, a window starts when the clocks first reach or pass its start. When they are put back
// by at least the size of the windows, those that they go through again start again: an hourly
// window lasts an hour, and a daily one 25.
class Window {
 public:
  // Times from `start` up to, but not including, `end`.
  struct Span {
    bool Holds(int64_t time) const { return start <= time && time < end; }

    int64_t start = 0;
    int64_t end = 0;
  };

  // These throw an Error for a length or a zone that is not valid.
  static Window Tumble(Interval size, Text zone = {});
  static Window Hop(Interval slide, Interval size);
  // A window for each microsecond, which groups rows by their time itself.
  static Window Instant() { return Tumble({.micros = 1}); }

  // The greatest start of a window that is not after `time`.
  int64_t StartAtOrBefore(int64_t time) const;
  // These take the start of a window.
  int64_t NextStart(int64_t start) const;
  int64_t EndOf(int64_t start) const;

  // The start and the end of the first window that ends after `time`. At either end of time, they
  // return `time`.
  int64_t FirstOpenStart(int64_t time) const;
  int64_t FirstOpenEnd(int64_t time) const;
  // The longest span around `time` within which no window starts or ends.
  Span PaneOf(int64_t time) const;

  // Whether any time is in two windows.
  bool overlaps() const { return size_ticks_ > slide_ticks_; }
  // No window lasts more microseconds than this.
  int64_t longest() const;
  Interval slide() const { return slide_; }
  Interval size() const { return size_; }
  // The same text exactly for the same windows: "every 00:00:10 for 00:01:00".
  std::string ToString() const;

  bool operator==(const Window& other) const { return identity() == other.identity(); }
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Window& window) {
    return Hash::combine(std::move(hash), window.identity());
  }

 private:
  std::tuple<int64_t, int64_t, int32_t, const std::string&> identity() const {
    return {slide_ticks_, size_ticks_, size_.months, zone_name_};
  }
  // A tick is a month if the lengths are in months, and otherwise a microsecond.
  int64_t TickOf(int64_t local) const;
  int64_t TimeOf(int64_t tick, int64_t ticks_later = 0) const;
  int64_t FirstTickOf(int64_t local) const;
  int64_t ZonedStartAtOrBefore(int64_t time) const;
  int64_t ZonedStartAfter(int64_t time) const;

  Interval slide_;
  Interval size_;
  int64_t slide_ticks_ = 1;
  int64_t size_ticks_ = 1;
  std::string zone_name_;
  Zone zone_;
};

}  // namespace weir
