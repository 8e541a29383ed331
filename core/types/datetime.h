// Dates and timestamps: their range, their spellings and their order. The session's zone is UTC.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;

inline constexpr int32_t kInfiniteDays = std::numeric_limits<int32_t>::max();
inline constexpr int32_t kMinusInfiniteDays = std::numeric_limits<int32_t>::min();
inline constexpr int64_t kInfiniteMicros = std::numeric_limits<int64_t>::max();
inline constexpr int64_t kMinusInfiniteMicros = std::numeric_limits<int64_t>::min();

// Both start at 4714-11-24 BC. Dates end with the year 5874897, and timestamps with 294246.
inline constexpr int64_t kFirstDay = -2'440'588;
inline constexpr int64_t kLastDay = 2'145'042'905;
inline constexpr int64_t kFirstMicros = kFirstDay * kMicrosPerDay;
inline constexpr int64_t kLastMicros = (106'751'982 * kMicrosPerDay) - 1;

// 2000-01-01. PostgreSQL counts from there, which shows in how it rounds.
inline constexpr int64_t kPostgresEpoch = 10'957 * kMicrosPerDay;

template <typename T>
concept AnyTimestamp = std::is_same_v<T, Timestamp> || std::is_same_v<T, TimestampTz>;

constexpr bool IsFinite(Date date) {
  return date.days != kInfiniteDays && date.days != kMinusInfiniteDays;
}
constexpr bool IsFinite(AnyTimestamp auto time) {
  return time.micros != kInfiniteMicros && time.micros != kMinusInfiniteMicros;
}

// A finite value, or kDatetimeOverflow.
inline RowResult<Date> DateFromDays(int64_t days) {
  if (days < kFirstDay || days > kLastDay) return RowState::kDatetimeOverflow;
  return Date{static_cast<int32_t>(days)};
}
template <AnyTimestamp T>
RowResult<T> FromMicros(__int128 micros) {
  if (micros < kFirstMicros || micros > kLastMicros) return RowState::kDatetimeOverflow;
  return T{static_cast<int64_t>(micros)};
}

template <AnyTimestamp T>
RowResult<T> Midnight(Date date) {
  if (!IsFinite(date)) return T{date.days > 0 ? kInfiniteMicros : kMinusInfiniteMicros};
  return FromMicros<T>(__int128{date.days} * kMicrosPerDay);
}

// How to read a date of three numbers that does not start with its year, such as 01/02/2024.
enum class DateOrder : uint8_t { kUnknown, kDayFirst, kMonthFirst };

// These read the spellings in docs/types.md. A text that needs an order is kAmbiguousDateOrder
// without one, even if only one order makes sense of it. As in PostgreSQL, a date ignores any time
// of day, and a date or a timestamp ignores any zone.
RowResult<Date> ParseDate(Text text);
RowResult<Timestamp> ParseTimestamp(Text text);
RowResult<TimestampTz> ParseTimestampTz(Text text);
RowResult<Date> ParseDate(Text text, DateOrder order);
RowResult<Timestamp> ParseTimestamp(Text text, DateOrder order);
RowResult<TimestampTz> ParseTimestampTz(Text text, DateOrder order);

// The orders under which a text is a valid date, with or without a time. A text that needs no order
// allows both, and one that is not a date allows neither.
struct DateOrders {
  bool day_first = false;
  bool month_first = false;
};
DateOrders AllowedOrders(Text text);

// Rounds to the precision of timestamp(p), if `type` has one.
RowResult<Timestamp> ApplyModifier(Timestamp time, Type type);
RowResult<TimestampTz> ApplyModifier(TimestampTz time, Type type);

void AppendText(Date date, std::string& out);
void AppendText(Timestamp time, std::string& out);
void AppendText(TimestampTz time, std::string& out);
// Both kinds of timestamp are RFC 3339 with Z.
void AppendJson(Date date, std::string& out);
void AppendJson(Timestamp time, std::string& out);
void AppendJson(TimestampTz time, std::string& out);
// With `separator` between the date and the time, and `zone`, a few characters, after them.
void AppendTimestamp(int64_t micros, char separator, Text zone, std::string& out);

constexpr int Compare(Date a, Date b) { return (a.days > b.days) - (a.days < b.days); }
constexpr int Compare(Timestamp a, Timestamp b) {
  return (a.micros > b.micros) - (a.micros < b.micros);
}
constexpr int Compare(TimestampTz a, TimestampTz b) {
  return Compare(Timestamp{a.micros}, Timestamp{b.micros});
}

}  // namespace weir
