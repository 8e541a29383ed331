// What a text says of a moment, before it is made into a date or one of the timestamps.
#pragma once

#include "core/types/datetime.h"
#include "core/types/time/calendar.h"
#include "core/types/time/zone.h"

namespace weir {

struct WrittenTime {
  // Checks that the date and the time of day exist.
  static RowResult<WrittenTime> Of(const CivilDate& date, const ClockFace& clock, Zone zone = {}) {
    if (date.year != static_cast<int32_t>(date.year) || !IsValid(date) || !clock.IsTimeOfDay()) {
      return RowState::kDatetimeOverflow;
    }
    return WrittenTime{DaysOf(date), clock.total(), zone};
  }

  int64_t days = 0;
  int64_t micros = 0;  // Since the start of that day.
  Zone zone;
  int infinity = 0;  // Its sign, if the text is an infinity.
};

// T is Date, Timestamp or TimestampTz.
template <typename T>
RowResult<T> Resolve(const RowResult<WrittenTime>& written) {
  if (!written) return written.state();
  if constexpr (std::is_same_v<T, Date>) {
    if (written->infinity == 0) return DateFromDays(written->days);
    return Date{written->infinity > 0 ? kInfiniteDays : kMinusInfiniteDays};
  } else {
    if (written->infinity != 0) {
      return T{written->infinity > 0 ? kInfiniteMicros : kMinusInfiniteMicros};
    }
    int64_t local = 0;
    if (__builtin_mul_overflow(written->days, kMicrosPerDay, &local) ||
        __builtin_add_overflow(local, written->micros, &local)) {
      return RowState::kDatetimeOverflow;
    }
    if constexpr (std::is_same_v<T, Timestamp>) return FromMicros<T>(local);
    return FromMicros<T>(__int128{local} - written->zone.OffsetOfLocal(local));
  }
}

// Moves an hour from a 12-hour clock to a 24-hour one.
constexpr int64_t HourOfDay(int64_t hour, bool afternoon) {
  return (hour % 12) + (afternoon ? 12 : 0);
}

}  // namespace weir
