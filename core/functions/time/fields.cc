#include <limits>
#include <optional>

#include "core/functions/families.h"
#include "core/types/interval.h"
#include "core/types/numeric.h"
#include "core/types/time/calendar.h"
#include "core/types/time/unit.h"
#include "core/types/time/zone.h"

namespace weir {
namespace {

using enum TimeUnit;

constexpr int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;

// Results are a Numeric for extract and a double for date_part.
template <typename Result>
Result Whole(int64_t value) {
  if constexpr (std::is_same_v<Result, Numeric>) {
    return Numeric::Of(value);
  } else {
    return static_cast<double>(value);
  }
}

// For a unit up to an hour.
template <typename Result>
Result ClockField(TimeUnit unit, const ClockFace& clock) {
  if (unit == kHour) return Whole<Result>(clock.hour);
  if (unit == kMinute) return Whole<Result>(clock.minute);
  const int64_t micros = (clock.second * kMicrosPerSecond) + clock.micros;
  if constexpr (std::is_same_v<Result, Numeric>) {
    return Numeric::Of(micros, 3 * static_cast<int>(unit));
  } else {
    const double length = Whole<double>(MicrosIn(unit));
    return (Whole<double>(micros - clock.micros) / length) + (Whole<double>(clock.micros) / length);
  }
}

// There is no year 0 between BC and AD.
int64_t SignedYear(int64_t year) { return year > 0 ? year : year - 1; }

RowResult<int64_t> DateField(TimeUnit unit, int64_t days) {
  const CivilDate date = CivilDateOf(days);
  switch (unit) {
    case kDay:
      return date.day;
    case kWeek:
      return IsoWeek(days);
    case kMonth:
      return date.month;
    case kQuarter:
      return (date.month + 2) / 3;
    case kYear:
      return SignedYear(date.year);
    case kDecade:
      return FloorDivide(date.year, 10);
    case kCentury:
      return OrdinalSpan(date.year, 100);
    case kMillennium:
      return OrdinalSpan(date.year, 1000);
    case kWeekday:
      return Weekday(days);
    case kIsoWeekday:
      return IsoWeekday(days);
    case kDayOfYear:
      return DayOfYear(days);
    case kIsoYear:
      return SignedYear(IsoYear(days));
    case kJulian:
      return days + kJulianDayOfEpoch;
    case kEpoch:
      return days * kSecondsPerDay;
    default:
      return RowState::kUnknownUnit;
  }
}

template <typename Result>
RowResult<Result> Whole(RowResult<int64_t> value) {
  if (!value) return value.state();
  return Whole<Result>(*value);
}

// Infinite for a field that only grows with time, and NULL for one that goes round.
template <typename Result>
RowResult<Result> FieldOfInfinity(TimeUnit unit, bool positive) {
  const bool grows = (unit >= kYear && unit <= kMillennium) || (unit >= kIsoYear && unit <= kEpoch);
  if (!grows) return std::nullopt;
  if constexpr (std::is_same_v<Result, Numeric>) {
    return positive ? kNumericInfinity : kNumericMinusInfinity;
  } else {
    return (positive ? 1 : -1) * std::numeric_limits<double>::infinity();
  }
}

template <typename Result>
RowResult<Result> JulianDate(int64_t micros) {
  const Result day = Whole<Result>(DayOf(micros) + kJulianDayOfEpoch);
  const int64_t time = TimeOfDay(micros);
  if constexpr (std::is_same_v<Result, Numeric>) {
    return Add(day, *Divide(Numeric::Of(time), Numeric::Of(kMicrosPerDay)));
  } else {
    return day + (Whole<double>(time) / 1e6 / kSecondsPerDay);
  }
}

template <typename Result, AnyTimestamp T>
RowResult<Result> TimestampField(Text name, T time) {
  const std::optional<TimeUnit> unit = FindUnit(name);
  if (!unit) return RowState::kUnknownUnit;
  if (!IsFinite(time)) return FieldOfInfinity<Result>(*unit, time.micros > 0);
  if (*unit <= kHour) return ClockField<Result>(*unit, ClockFace::Of(TimeOfDay(time.micros)));
  if (unit == kZoneOffset && std::is_same_v<T, TimestampTz>) return Result{};
  if (unit == kJulian) return JulianDate<Result>(time.micros);
  if (unit != kEpoch) return Whole<Result>(DateField(*unit, DayOf(time.micros)));
  if constexpr (std::is_same_v<Result, Numeric>) {
    return Numeric::Of(time.micros, 6);
  } else {
    return Whole<double>(time.micros) / 1e6;
  }
}

RowResult<Numeric> ExtractFromDate(Text name, Date date) {
  const std::optional<TimeUnit> unit = FindUnit(name);
  if (!unit || *unit <= kHour || unit == kZoneOffset) return RowState::kUnknownUnit;
  if (!IsFinite(date)) return FieldOfInfinity<Numeric>(*unit, date.days > 0);
  return Whole<Numeric>(DateField(*unit, date.days));
}

RowResult<double> PartOfDate(Text name, Date date) {
  const RowResult<Timestamp> time = Midnight<Timestamp>(date);
  if (!time) return time.state();
  return TimestampField<double>(name, *time);
}

// Here a year has 365.25 days, though a month has 30.
template <typename Result>
Result SecondsIn(Interval interval) {
  const int64_t of_years = interval.months / 12 * (kSecondsPerDay * 1461 / 4);
  const int64_t of_months = interval.months % 12 * kDaysPerIntervalMonth * kSecondsPerDay;
  const int64_t of_days = interval.days * kSecondsPerDay;
  if constexpr (std::is_same_v<Result, Numeric>) {
    return Numeric::Of(
        (__int128{of_years + of_months + of_days} * kMicrosPerSecond) + interval.micros, 6);
  } else {
    return (Whole<double>(interval.micros) / 1e6) + Whole<double>(of_years) +
           Whole<double>(of_months) + Whole<double>(of_days);
  }
}

template <typename Result>
RowResult<Result> IntervalField(Text name, Interval interval) {
  const std::optional<TimeUnit> unit = FindUnit(name);
  if (unit == kEpoch) return SecondsIn<Result>(interval);
  if (!unit || unit == kWeek || *unit > kMillennium) return RowState::kUnknownUnit;
  if (*unit <= kHour) return ClockField<Result>(*unit, ClockFace::Of(interval.micros));
  if (unit == kDay) return Whole<Result>(interval.days);
  if (unit == kMonth) return Whole<Result>(interval.months % 12);
  if (unit == kQuarter) return Whole<Result>((interval.months % 12 / 3) + 1);
  return Whole<Result>(interval.months / MonthsIn(*unit));
}

// The first day of the week, month or longer unit that holds `day`.
int64_t FirstDayOf(TimeUnit unit, int64_t day) {
  if (unit == kWeek) return MondayOf(day);
  const CivilDate date = CivilDateOf(day);
  // Centuries and millennia start with the year 1.
  const int64_t origin = unit >= kCentury ? 12 : 0;
  int64_t months = (12 * date.year) + date.month - 1;
  months -= FloorModulo(months - origin, MonthsIn(unit));
  return DaysOf({FloorDivide(months, 12), FloorModulo(months, 12) + 1});
}

template <AnyTimestamp T>
RowResult<T> TruncateIn(Text name, T time, Zone zone) {
  if (!IsFinite(time)) return time;
  const std::optional<TimeUnit> unit = FindUnit(name);
  if (!unit || *unit > kMillennium) return RowState::kUnknownUnit;
  const int64_t local = time.micros + zone.OffsetAt(time.micros);
  if (*unit < kDay) return FromMicros<T>(time.micros - FloorModulo(local, MicrosIn(*unit)));
  const int64_t day = unit == kDay ? DayOf(local) : FirstDayOf(*unit, DayOf(local));
  const int64_t midnight = day * kMicrosPerDay;
  return FromMicros<T>(midnight - zone.OffsetOfLocal(midnight));
}

template <AnyTimestamp T>
RowResult<T> Truncate(Text name, T time) {
  return TruncateIn(name, time, Zone());
}

RowResult<TimestampTz> TruncateInZone(Text name, TimestampTz time, Text zone_name) {
  if (!IsFinite(time)) return time;
  const RowResult<Zone> zone = Zone::Parse(zone_name);
  return zone ? TruncateIn(name, time, *zone) : zone.state();
}

RowResult<Interval> TruncateInterval(Text name, Interval interval) {
  const std::optional<TimeUnit> unit = FindUnit(name);
  if (!unit || unit == kWeek || *unit > kMillennium) return RowState::kUnknownUnit;
  if (*unit > kDay) return IntervalOf(interval.months - (interval.months % MonthsIn(*unit)), 0, 0);
  interval.micros -= unit == kDay ? interval.micros : interval.micros % MicrosIn(*unit);
  return interval;
}

template <AnyTimestamp T>
RowResult<T> Bin(Interval stride, T time, T origin) {
  if (!IsFinite(time)) return time;
  const __int128 width = TotalMicros(stride);
  if (stride.months != 0 || width <= 0) return RowState::kInvalidArgument;
  int64_t distance = 0;
  if (!IsFinite(origin) || width > std::numeric_limits<int64_t>::max() ||
      __builtin_sub_overflow(time.micros, origin.micros, &distance)) {
    return RowState::kDatetimeOverflow;
  }
  return FromMicros<T>(__int128{time.micros} - FloorModulo(distance, static_cast<int64_t>(width)));
}

template <typename T>
bool IsFiniteTime(T time) {
  return IsFinite(time);
}
bool IsFiniteInterval(Interval /*interval*/) { return true; }

}  // namespace

void AddTimeFields(Registry& registry) {
  registry.Add<ExtractFromDate>(
      {.name = "extract",
       .summary =
           "One field, such as year, dow, hour or epoch. Written `extract(field FROM value)`.",
       .example = "extract(second FROM timestamp '2024-01-31 10:20:30.5')",
       .result = "30.500000"});
  registry.Add<TimestampField<Numeric, Timestamp>>({.name = "extract"});
  registry.Add<TimestampField<Numeric, TimestampTz>>({.name = "extract"});
  registry.Add<IntervalField<Numeric>>({.name = "extract"});

  registry.Add<PartOfDate>({.name = "date_part",
                            .summary = "The same as a double precision.",
                            .example = "date_part('epoch', interval '1 hour 0.5 s')",
                            .result = "3600.5"});
  registry.Add<TimestampField<double, Timestamp>>({.name = "date_part"});
  registry.Add<TimestampField<double, TimestampTz>>({.name = "date_part"});
  registry.Add<IntervalField<double>>({.name = "date_part"});

  registry.Add<Truncate<Timestamp>>(
      {.name = "date_trunc",
       .summary = "Rounds down to a unit, in UTC or in the zone given.",
       .example = "date_trunc('day', timestamptz '2024-07-01 23:30Z', 'Europe/Berlin')",
       .result = "2024-07-01 22:00:00+00"});
  registry.Add<Truncate<TimestampTz>>({.name = "date_trunc"});
  registry.Add<TruncateInZone>({.name = "date_trunc"});
  registry.Add<TruncateInterval>({.name = "date_trunc"});

  registry.Add<Bin<Timestamp>>(
      {.name = "date_bin",
       .summary =
           "Rounds a time down to a whole number of strides, which hold no months, from an origin.",
       .example = "date_bin('20 min', timestamp '2024-01-31 10:55', timestamp '2000-01-01')",
       .result = "2024-01-31 10:40:00"});
  registry.Add<Bin<TimestampTz>>({.name = "date_bin"});

  registry.Add<IsFiniteTime<Date>>({.name = "isfinite",
                                    .summary = "Whether a value is neither infinity nor -infinity.",
                                    .example = "isfinite(date 'infinity')",
                                    .result = "f"});
  registry.Add<IsFiniteTime<Timestamp>>({.name = "isfinite"});
  registry.Add<IsFiniteTime<TimestampTz>>({.name = "isfinite"});
  registry.Add<IsFiniteInterval>({.name = "isfinite"});
}

}  // namespace weir
