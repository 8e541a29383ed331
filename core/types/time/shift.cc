#include "core/types/time/shift.h"

#include <algorithm>

#include "core/types/time/calendar.h"

namespace weir {

__int128 ShiftMicros(int64_t micros, Interval by, int64_t sign) {
  __int128 shifted = micros;
  if (by.months != 0) {
    CivilDate date = CivilDateOf(DayOf(micros));
    const int64_t months = (date.year * 12) + date.month - 1 + (sign * by.months);
    date.year = FloorDivide(months, 12);
    date.month = FloorModulo(months, 12) + 1;
    date.day = std::min(date.day, DaysInMonth(date.year, date.month));
    shifted = (__int128{DaysOf(date)} * kMicrosPerDay) + TimeOfDay(micros);
  }
  return shifted + (sign * ((__int128{by.days} * kMicrosPerDay) + by.micros));
}

}  // namespace weir
