// Intervals: months, days and microseconds, kept apart because months and days vary in length.
#pragma once

#include <string>

#include "core/row_result.h"
#include "core/types/datetime.h"
#include "core/types/scalars.h"

namespace weir {

inline constexpr int64_t kDaysPerIntervalMonth = 30;

// Reads PostgreSQL's spellings ('1.5 hours', '1 day 02:00 ago', '1-2') and ISO 8601 ('P1DT2H').
RowResult<Interval> ParseInterval(Text text);

// kDatetimeOverflow if a part does not fit.
RowResult<Interval> IntervalOf(__int128 months, __int128 days, __int128 micros);

// The length by which intervals are ordered, with 30 days to a month and 24 hours to a day.
constexpr __int128 TotalMicros(Interval interval) {
  const __int128 days = (interval.months * kDaysPerIntervalMonth) + interval.days;
  return (days * kMicrosPerDay) + interval.micros;
}

void AppendText(Interval interval, std::string& out);
void AppendJson(Interval interval, std::string& out);
void AppendIdentity(Interval interval, std::string& out);

constexpr int Compare(Interval a, Interval b) {
  return (TotalMicros(a) > TotalMicros(b)) - (TotalMicros(a) < TotalMicros(b));
}

}  // namespace weir
