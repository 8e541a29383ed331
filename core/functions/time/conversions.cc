#include <cmath>
#include <string>

#include "core/functions/families.h"
#include "core/types/interval.h"
#include "core/types/scanner.h"
#include "core/types/text.h"
#include "core/types/time/pattern.h"
#include "core/types/time/written_time.h"

namespace weir {
namespace {

RowResult<int64_t> MicrosOfSeconds(double seconds) {
  const double micros = std::rint(seconds * 1e6);
  if (std::abs(micros) < 0x1p63) return static_cast<int64_t>(micros);
  return RowState::kDatetimeOverflow;
}

// A negative year is BC.
template <typename T>
RowResult<T> MakeIn(Zone zone, CivilDate date, int32_t hour, int32_t minute, double seconds) {
  const RowResult<int64_t> micros = MicrosOfSeconds(seconds);
  if (date.year == 0 || !micros || *micros > kMicrosPerMinute) return RowState::kDatetimeOverflow;
  if (date.year < 0) ++date.year;
  const ClockFace clock{hour, minute, *micros / kMicrosPerSecond, *micros % kMicrosPerSecond};
  return Resolve<T>(WrittenTime::Of(date, clock, zone));
}

RowResult<Date> MakeDate(int32_t year, int32_t month, int32_t day) {
  return MakeIn<Date>(Zone(), {year, month, day}, 0, 0, 0);
}

template <AnyTimestamp T>
RowResult<T> MakeTimestamp(int32_t year, int32_t month, int32_t day, int32_t hour, int32_t minute,
                           double seconds) {
  return MakeIn<T>(Zone(), {year, month, day}, hour, minute, seconds);
}

// Unlike AT TIME ZONE, this takes a bare offset to count east of Greenwich.
RowResult<Zone> ParseOffsetOrZone(Text text) {
  Scanner in(text);
  if (in.AtLetter()) return Zone::Parse(text);
  const RowResult<int64_t> offset = in.TakeOffset();
  if (!offset || !in.done()) return RowState::kUnknownZone;
  return Zone::East(*offset);
}

RowResult<TimestampTz> MakeTimestampInZone(int32_t year, int32_t month, int32_t day, int32_t hour,
                                           int32_t minute, double seconds, Text zone_name) {
  const RowResult<Zone> zone = ParseOffsetOrZone(zone_name);
  if (!zone) return zone.state();
  return MakeIn<TimestampTz>(*zone, {year, month, day}, hour, minute, seconds);
}

RowResult<Interval> MakeInterval(int32_t years, int32_t months, int32_t weeks, int32_t days,
                                 int32_t hours, int32_t minutes, double seconds) {
  const RowResult<int64_t> micros = MicrosOfSeconds(seconds);
  if (!micros) return micros.state();
  return IntervalOf((__int128{years} * 12) + months, (__int128{weeks} * 7) + days,
                    (((__int128{hours} * 60) + minutes) * kMicrosPerMinute) + *micros);
}

RowResult<TimestampTz> FromEpoch(double seconds) {
  if (std::isinf(seconds)) return TimestampTz{seconds > 0 ? kInfiniteMicros : kMinusInfiniteMicros};
  // PostgreSQL rounds after it has moved to its own epoch.
  const RowResult<int64_t> micros =
      MicrosOfSeconds(seconds - (static_cast<double>(kPostgresEpoch) / 1e6));
  if (!micros) return micros.state();
  return FromMicros<TimestampTz>(__int128{*micros} + kPostgresEpoch);
}

RowResult<Zone> ZoneOf(Text name) { return Zone::Parse(name); }
RowResult<Zone> ZoneOf(Interval offset) {
  if (offset.months != 0 || offset.days != 0) return RowState::kInvalidArgument;
  return Zone::East(offset.micros - (offset.micros % kMicrosPerSecond));
}

template <typename Name>
RowResult<Timestamp> ToLocal(Name name, TimestampTz instant) {
  if (!IsFinite(instant)) return Timestamp{instant.micros};
  const RowResult<Zone> zone = ZoneOf(name);
  if (!zone) return zone.state();
  return FromMicros<Timestamp>(__int128{instant.micros} + zone->OffsetAt(instant.micros));
}

template <typename Name>
RowResult<TimestampTz> FromLocal(Name name, Timestamp local) {
  if (!IsFinite(local)) return TimestampTz{local.micros};
  const RowResult<Zone> zone = ZoneOf(name);
  if (!zone) return zone.state();
  return FromMicros<TimestampTz>(__int128{local.micros} - zone->OffsetOfLocal(local.micros));
}

// The rows of a batch nearly always share one template. Valid until this thread's next call.
const TimePattern& Compiled(Text text) {
  thread_local std::string last_text;
  thread_local TimePattern last;
  if (text != last_text) {
    last = CompileTemplate(text);
    last_text = text;
  }
  return last;
}

RowResult<Date> ToDate(Text text, Text format) {
  return Resolve<Date>(ReadByPattern(Compiled(format), text, Fit::kLoose));
}

RowResult<TimestampTz> ToTimestamp(Text text, Text format) {
  const TimePattern& pattern = Compiled(format);
  const RowResult<TimestampTz> time =
      Resolve<TimestampTz>(ReadByPattern(pattern, text, Fit::kLoose));
  Type type = TypeId::kTimestampTz;
  for (const PatternItem& item : pattern) {
    if (item.rounds) type.modifier = item.width;
  }
  return time ? ApplyModifier(*time, type) : time;
}

template <typename T>
RowResult<Text> ToChar(Arena& arena, T value, Text format) {
  if (format.empty()) return std::nullopt;
  std::string text;
  if constexpr (AnyTimestamp<T>) {
    if (!IsFinite(value)) return std::nullopt;
    AppendByPattern(Compiled(format), {value.micros}, std::is_same_v<T, TimestampTz>, text);
  } else {
    const RowState state = AppendByPattern(Compiled(format), value, text);
    if (IsError(state)) return state;
  }
  return KeepText(text, arena);
}

}  // namespace

void AddTimeConversions(Registry& registry) {
  registry.Add<MakeDate>({.name = "make_date",
                          .summary = "A date from its year, month and day.",
                          .example = "make_date(2024, 2, 29)",
                          .result = "2024-02-29"});
  registry.Add<MakeTimestamp<Timestamp>>(
      {.name = "make_timestamp",
       .summary = "A timestamp from its fields, from year to second.",
       .example = "make_timestamp(2024, 2, 29, 9, 5, 1.5)",
       .result = "2024-02-29 09:05:01.5"});
  registry.Add<MakeTimestamp<TimestampTz>>(
      {.name = "make_timestamptz",
       .summary = "The same, in UTC or in the zone given.",
       .example = "make_timestamptz(2024, 2, 29, 9, 5, 0, 'Asia/Tokyo')",
       .result = "2024-02-29 00:05:00+00"});
  registry.Add<MakeTimestampInZone>({.name = "make_timestamptz"});
  registry.Add<MakeInterval>({.name = "make_interval",
                              .summary = "An interval from years, months, weeks, days, hours, mins "
                                         "and secs, each 0 unless given.",
                              .example = "make_interval(weeks => 1, mins => 90)",
                              .result = "7 days 01:30:00"});

  registry.Add<ToLocal<Text>>(
      {.name = "timezone",
       .summary = "What clocks in a zone show at a timestamptz, or when they show a timestamp. "
                  "Also written `AT TIME ZONE`.",
       .example = "timestamptz '2024-07-01 12:00Z' AT TIME ZONE 'America/New_York'",
       .result = "2024-07-01 08:00:00"});
  registry.Add<FromLocal<Text>>({.name = "timezone"});
  registry.Add<ToLocal<Interval>>({.name = "timezone"});
  registry.Add<FromLocal<Interval>>({.name = "timezone"});

  registry.Add<FromEpoch>({.name = "to_timestamp",
                           .summary = "A time from seconds since 1970, or from text by a template.",
                           .example = "to_timestamp('31.01.2024 3:04 pm', 'DD.MM.YYYY HH:MI am')",
                           .result = "2024-01-31 15:04:00+00"});
  registry.Add<ToTimestamp>({.name = "to_timestamp"});
  registry.Add<ToDate>({.name = "to_date",
                        .summary = "Reads a date by a template.",
                        .example = "to_date('01/02/2024', 'DD/MM/YYYY')",
                        .result = "2024-02-01"});
  registry.Add<ToChar<Timestamp>>(
      {.name = "to_char",
       .summary = "Writes a time or an interval by a template.",
       .example = "to_char(timestamp '2024-03-02 15:04', 'Dy FMDDth Mon HH24:MI')",
       .result = "Sat 2nd Mar 15:04"});
  registry.Add<ToChar<TimestampTz>>({.name = "to_char"});
  registry.Add<ToChar<Interval>>({.name = "to_char"});
}

}  // namespace weir
