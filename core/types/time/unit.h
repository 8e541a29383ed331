// The units that intervals are written in, and the fields that extract and date_trunc take.
#pragma once

#include <cstdint>
#include <optional>

#include "core/types/scalars.h"

namespace weir {

enum class TimeUnit : uint8_t {
  // Lengths of time, from short to long.
  kMicrosecond,
  kMillisecond,
  kSecond,
  kMinute,
  kHour,
  kDay,
  kWeek,
  kMonth,
  kQuarter,
  kYear,
  kDecade,
  kCentury,
  kMillennium,
  // Only for extract.
  kWeekday,
  kIsoWeekday,
  kDayOfYear,
  kIsoYear,
  kJulian,
  kEpoch,
  kZoneOffset,
};

// Takes PostgreSQL's names and abbreviations, in any case.
std::optional<TimeUnit> FindUnit(Text name);

// The length of a unit up to a week.
int64_t MicrosIn(TimeUnit unit);
// The length of a unit from a month to a millennium.
int64_t MonthsIn(TimeUnit unit);

}  // namespace weir
