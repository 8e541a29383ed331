// Where tumbling and hopping windows begin and end. They include the start and exclude the end, and
// align to 1970-01-01, on the clocks of a zone if they have one.
#pragma once

#include <cstdint>
#include <string>

#include "core/types/scalars.h"
#include "core/types/time/zone.h"

namespace weir {

// Times are microseconds since 1970, and finite unless said otherwise.
class Window {
 public:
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

  Interval slide() const { return slide_; }
  Interval size() const { return size_; }
  // The same text exactly for the same windows: "every 00:00:10 for 00:01:00".
  std::string ToString() const;

 private:
  Interval slide_;
  Interval size_;
  std::string zone_name_;
  Zone zone_;
};

}  // namespace weir
