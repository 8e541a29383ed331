#include "core/functions/time/arithmetic.h"

#include <cmath>
#include <functional>
#include <limits>

#include "core/functions/families.h"
#include "core/functions/type_lists.h"
#include "core/types/interval.h"
#include "core/types/time/calendar.h"
#include "core/types/time/shift.h"

namespace weir {
namespace {

constexpr RowState kOutOfRange = RowState::kDatetimeOverflow;

template <AnyTimestamp T>
Date DateOf(T time) {
  if (!IsFinite(time)) return {time.micros > 0 ? kInfiniteDays : kMinusInfiniteDays};
  return {static_cast<int32_t>(DayOf(time.micros))};
}

// The two kinds differ only in name, since the session's zone is UTC.
template <AnyTimestamp From, AnyTimestamp To>
To Relabel(From time) {
  return {time.micros};
}

template <auto kFunction, typename A, typename B>
auto Swapped(A a, B b) {
  return kFunction(b, a);
}

template <int64_t kSign>
RowResult<Date> AddDays(Date date, int32_t days) {
  return IsFinite(date) ? DateFromDays(date.days + (kSign * days)) : date;
}

RowResult<int32_t> DaysBetween(Date a, Date b) {
  if (!IsFinite(a) || !IsFinite(b)) return kOutOfRange;
  return a.days - b.days;
}

template <AnyTimestamp T, int64_t kSign>
RowResult<T> Shift(T time, Interval by) {
  return IsFinite(time) ? FromMicros<T>(ShiftMicros(time.micros, by, kSign)) : time;
}

template <int64_t kSign>
RowResult<Timestamp> ShiftDate(Date date, Interval by) {
  const RowResult<Timestamp> time = Midnight<Timestamp>(date);
  return time ? Shift<Timestamp, kSign>(*time, by) : time;
}

template <AnyTimestamp T>
RowResult<Interval> Elapsed(T a, T b) {
  int64_t micros = 0;
  if (!IsFinite(a) || !IsFinite(b) || __builtin_sub_overflow(a.micros, b.micros, &micros)) {
    return kOutOfRange;
  }
  return IntervalOf(0, micros / kMicrosPerDay, micros % kMicrosPerDay);
}

template <int kSign>
RowResult<Interval> Combine(Interval a, Interval b) {
  constexpr __int128 kFactor = kSign;
  return IntervalOf(a.months + (kFactor * b.months), a.days + (kFactor * b.days),
                    a.micros + (kFactor * b.micros));
}

RowResult<Interval> NegateInterval(Interval interval) { return Combine<-1>({}, interval); }

double RoundToMillionths(double value) { return std::rint(value * 1e6) / 1e6; }

// What is left of a month spills into days, and of a day into seconds. The steps round where
// PostgreSQL's do.
template <typename Operation>
RowResult<Interval> Scale(Interval interval, double factor) {
  constexpr double kSecondsPerDay = 86'400;
  const auto fits = [](double value) { return std::abs(value) < 0x1p64; };
  const double months = Operation()(interval.months, factor);
  const double days = Operation()(interval.days, factor);
  const double spilt_days =
      RoundToMillionths((months - std::trunc(months)) * kDaysPerIntervalMonth);
  const double seconds = RoundToMillionths(
      (days - std::trunc(days) + spilt_days - std::trunc(spilt_days)) * kSecondsPerDay);
  const double carried_days = std::trunc(seconds / kSecondsPerDay);
  const double micros = std::rint(Operation()(static_cast<double>(interval.micros), factor) +
                                  ((seconds - (carried_days * kSecondsPerDay)) * 1e6));
  if (!fits(months) || !fits(days) || !fits(micros)) return kOutOfRange;
  return IntervalOf(static_cast<__int128>(months),
                    static_cast<__int128>(std::trunc(days) + std::trunc(spilt_days) + carried_days),
                    static_cast<__int128>(micros));
}

// Subtracts field by field, borrowing the days of the earlier time's month.
template <AnyTimestamp T>
RowResult<Interval> Age(T a, T b) {
  if (!IsFinite(a) || !IsFinite(b)) return kOutOfRange;
  const int64_t sign = a.micros < b.micros ? -1 : 1;
  if (sign < 0) std::swap(a, b);
  const CivilDate later = CivilDateOf(DayOf(a.micros));
  const CivilDate earlier = CivilDateOf(DayOf(b.micros));
  int64_t micros = TimeOfDay(a.micros) - TimeOfDay(b.micros);
  int64_t days = later.day - earlier.day;
  int64_t months = (12 * (later.year - earlier.year)) + later.month - earlier.month;
  if (micros < 0) {
    micros += kMicrosPerDay;
    --days;
  }
  if (days < 0) {
    days += DaysInMonth(earlier.year, earlier.month);
    --months;
  }
  return IntervalOf(sign * months, sign * days, sign * micros);
}

RowResult<Interval> JustifyHours(Interval interval) {
  const __int128 micros = TotalMicros({.micros = interval.micros, .days = interval.days});
  return IntervalOf(interval.months, micros / kMicrosPerDay, micros % kMicrosPerDay);
}

RowResult<Interval> JustifyDays(Interval interval) {
  const int64_t days = (interval.months * kDaysPerIntervalMonth) + interval.days;
  return IntervalOf(days / kDaysPerIntervalMonth, days % kDaysPerIntervalMonth, interval.micros);
}

RowResult<Interval> JustifyInterval(Interval interval) {
  const __int128 days = TotalMicros(interval) / kMicrosPerDay;
  return IntervalOf(days / kDaysPerIntervalMonth, days % kDaysPerIntervalMonth,
                    TotalMicros(interval) % kMicrosPerDay);
}

void AddCasts(Registry& registry) {
  registry.AddCast<Midnight<Timestamp>>(CastContext::kImplicit);
  registry.AddCast<Midnight<TimestampTz>>(CastContext::kImplicit);
  registry.AddCast<Relabel<Timestamp, TimestampTz>>(CastContext::kImplicit);
  registry.AddCast<Relabel<TimestampTz, Timestamp>>(CastContext::kAssignment);
  registry.AddCast<DateOf<Timestamp>>(CastContext::kAssignment);
  registry.AddCast<DateOf<TimestampTz>>(CastContext::kAssignment);
}

void AddOperators(Registry& registry) {
  registry.Add<AddDays<1>>(
      {.name = "+",
       .summary = "Adds days to a date, or an interval to a time or another interval.",
       .example = "date '2024-01-31' + interval '1 month'",
       .result = "2024-02-29 00:00:00"});
  registry.Add<Swapped<AddDays<1>, int32_t, Date>>({.name = "+"});
  registry.Add<ShiftDate<1>>({.name = "+"});
  registry.Add<Swapped<ShiftDate<1>, Interval, Date>>({.name = "+"});
  ForEach(Timestamps{}, [&]<typename T>(T) {
    registry.Add<Shift<T, 1>>({.name = "+"});
    registry.Add<Swapped<Shift<T, 1>, Interval, T>>({.name = "+"});
  });
  registry.Add<Combine<1>>({.name = "+"});

  registry.Add<AddDays<-1>>(
      {.name = "-",
       .summary =
           "Subtracts days or an interval, or gives the distance between two dates or times.",
       .example = "timestamp '2024-03-01 12:00' - timestamp '2024-02-01'",
       .result = "29 days 12:00:00"});
  registry.Add<DaysBetween>({.name = "-"});
  registry.Add<ShiftDate<-1>>({.name = "-"});
  ForEach(Timestamps{}, [&]<typename T>(T) {
    registry.Add<Shift<T, -1>>({.name = "-"});
    registry.Add<Elapsed<T>>({.name = "-"});
  });
  registry.Add<Combine<-1>>({.name = "-"});
  registry.Add<NegateInterval>({.name = "-"});

  registry.Add<MultiplyInterval>({.name = "*",
                                  .summary = "Multiplies an interval.",
                                  .example = "interval '1 month' * 1.5",
                                  .result = "1 mon 15 days"});
  registry.Add<Swapped<MultiplyInterval, double, Interval>>({.name = "*"});
  registry.Add<DivideInterval>({.name = "/",
                                .summary = "Divides an interval.",
                                .example = "interval '1 day' / 5",
                                .result = "04:48:00"});
}

}  // namespace

RowResult<Interval> MultiplyInterval(Interval interval, double factor) {
  return Scale<std::multiplies<double>>(interval, factor);
}

RowResult<Interval> DivideInterval(Interval interval, double divisor) {
  if (divisor == 0) return RowState::kDivisionByZero;
  return Scale<std::divides<double>>(interval, divisor);
}

void AddTimeArithmetic(Registry& registry) {
  registry.BeginSection("Dates and times");
  AddCasts(registry);
  AddOperators(registry);
  registry.Add<Age<Timestamp>>(
      {.name = "age",
       .summary = "The first time less the second, in years, months and days.",
       .example = "age(timestamp '2024-03-10', timestamp '1990-11-25')",
       .result = "33 years 3 mons 15 days"});
  registry.Add<Age<TimestampTz>>({.name = "age"});
  registry.Add<JustifyHours>({.name = "justify_hours",
                              .summary = "Turns each 24 hours into a day.",
                              .example = "justify_hours(interval '53 hours')",
                              .result = "2 days 05:00:00"});
  registry.Add<JustifyDays>({.name = "justify_days",
                             .summary = "Turns each 30 days into a month.",
                             .example = "justify_days(interval '64 days')",
                             .result = "2 mons 4 days"});
  registry.Add<JustifyInterval>({.name = "justify_interval",
                                 .summary = "Does both, and gives all parts one sign.",
                                 .example = "justify_interval(interval '2 months -3 hours')",
                                 .result = "1 mon 29 days 21:00:00"});
}

}  // namespace weir
