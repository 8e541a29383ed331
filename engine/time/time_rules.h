// What a stream's options say about time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/types/datetime.h"
#include "queries/plan.h"

namespace weir {

// Lengths are in microseconds, and empty for 'none'.
struct TimeRules {
  static constexpr std::array<std::string_view, 5> kOptionKeys = {
      "event_time", "lateness", "max_future", "idle_timeout", "follow_clock"};

  // Throws on an option that does not suit the stream.
  static TimeRules Of(const StreamDefinition& stream);

  // Whether the watermark follows the rows of its partitions.
  bool tracks_partitions() const { return column && lateness; }

  std::optional<uint32_t> column;  // Of the event time. Empty if rows are timed by their arrival.
  std::optional<int64_t> lateness;
  std::optional<int64_t> max_future = 5 * kMicrosPerMinute;
  std::optional<int64_t> idle_timeout = 30 * kMicrosPerSecond;
  bool follow_clock = false;
};

// Throws unless the option is a length of time or 'none'.
std::optional<int64_t> ReadDuration(const Option& option);

// Whether its time moves before the input ends: it has a lateness, or is timed by arrival.
bool HasWatermark(const StreamDefinition& stream);

// Adds the hidden column _time to a stream with no event time, unless it has a column of that name,
// and gives the time column its clock. `stream` must stay where it is.
void SetUpTime(StreamDefinition& stream);

}  // namespace weir
