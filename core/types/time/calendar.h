// The Gregorian calendar, extended to all years. The year before 1 is 0, which is 1 BC.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/types/datetime.h"

namespace weir {

inline constexpr int64_t kJulianDayOfEpoch = 2'440'588;
// In an offset from UTC that is written after a time.
inline constexpr int64_t kMaxOffsetHours = 15;

inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

// For a positive divisor.
constexpr int64_t FloorDivide(int64_t value, int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t FloorModulo(int64_t value, int64_t divisor) {
  return (value % divisor) + (value % divisor < 0 ? divisor : 0);
}

struct CivilDate {
  int64_t year = 0;
  int64_t month = 1;
  int64_t day = 1;
};

constexpr bool IsLeapYear(int64_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}
constexpr int64_t DaysInMonth(int64_t year, int64_t month) {
  if (month == 2) return IsLeapYear(year) ? 29 : 28;
  return 30 + ((month + (month >> 3)) & 1);
}
constexpr bool IsValid(const CivilDate& date) {
  return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
         (date.day <= 28 || date.day <= DaysInMonth(date.year, date.month));
}

// The two conversions count years from March, which puts the leap day last and makes every five
// months 153 days long. They start so many 400-year cycles back that nothing is negative.
namespace calendar {
inline constexpr uint64_t kDaysPerCycle = 146'097;
inline constexpr int64_t kCyclesBack = int64_t{1} << 24;
inline constexpr int64_t kYearsBack = kCyclesBack * 400;
inline constexpr int64_t kDaysBack = (kCyclesBack * kDaysPerCycle) + 719'468;
}  // namespace calendar

// Days since 1970-01-01, for any year that fits 32 bits.
constexpr int64_t DaysOf(const CivilDate& date) {
  const bool early = date.month <= 2;
  const uint64_t year = date.year + calendar::kYearsBack - (early ? 1 : 0);
  const uint32_t month = early ? date.month + 9 : date.month - 3;
  const uint64_t century = year / 100;
  const uint64_t days =
      (year * 365) + (year / 4) - century + (century / 4) + (((153 * month) + 2) / 5);
  return static_cast<int64_t>(days) + date.day - 1 - calendar::kDaysBack;
}

constexpr CivilDate CivilDateOf(int64_t days) {
  const uint64_t quarter_days = (4 * (days + calendar::kDaysBack)) + 3;
  const auto century = static_cast<int64_t>(quarter_days / calendar::kDaysPerCycle);
  const uint32_t of_century = (quarter_days % calendar::kDaysPerCycle) | 3;
  const uint32_t day_of_year = of_century % 1461 / 4;
  const uint32_t month = ((5 * day_of_year) + 2) / 153;
  const bool early = month >= 10;
  return {.year = (century * 100) + (of_century / 1461) - calendar::kYearsBack + (early ? 1 : 0),
          .month = early ? month - 9 : month + 3,
          .day = day_of_year - (((153 * month) + 2) / 5) + 1};
}

constexpr int64_t DayOf(int64_t micros) { return FloorDivide(micros, kMicrosPerDay); }
constexpr int64_t TimeOfDay(int64_t micros) { return FloorModulo(micros, kMicrosPerDay); }

// Sunday is 0.
constexpr int64_t Weekday(int64_t days) { return FloorModulo(days + 4, 7); }
// Monday is 1.
constexpr int64_t IsoWeekday(int64_t days) { return FloorModulo(days + 3, 7) + 1; }
constexpr int64_t MondayOf(int64_t days) { return days - IsoWeekday(days) + 1; }
constexpr int64_t DayOfYear(int64_t days) { return days - DaysOf({CivilDateOf(days).year}) + 1; }
// An ISO week belongs to the year of its Thursday.
constexpr int64_t IsoYear(int64_t days) { return CivilDateOf(MondayOf(days) + 3).year; }
constexpr int64_t IsoWeek(int64_t days) { return (DayOfYear(MondayOf(days) + 3) + 6) / 7; }

// The number that is written before AD or BC.
constexpr int64_t YearOfEra(int64_t year) { return year > 0 ? year : 1 - year; }
// Which span of `years` years holds `year`: the 21st century is 21, and the first one BC is -1.
constexpr int64_t OrdinalSpan(int64_t year, int64_t years) {
  const int64_t ordinal = (YearOfEra(year) + years - 1) / years;
  return year > 0 ? ordinal : -ordinal;
}
// Two digits stand for a year from 1970 to 2069.
constexpr int64_t WidenYear(int64_t year) { return year + (year < 70 ? 2000 : 1900); }

// A length of time as a clock shows it. Every part has the sign of the whole.
struct ClockFace {
  static constexpr ClockFace Of(int64_t micros) {
    return {micros / kMicrosPerHour, micros / kMicrosPerMinute % 60, micros / kMicrosPerSecond % 60,
            micros % kMicrosPerSecond};
  }
  constexpr int64_t total() const {
    return (hour * kMicrosPerHour) + (minute * kMicrosPerMinute) + (second * kMicrosPerSecond) +
           micros;
  }
  // 24:00:00 and a 60th second are allowed, and carry over.
  constexpr bool IsTimeOfDay() const {
    return hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 &&
           micros >= 0 && micros <= kMicrosPerSecond && total() <= kMicrosPerDay;
  }

  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t micros = 0;
};

}  // namespace weir
