#include "ingest/columns/times.h"

#include <algorithm>
#include <type_traits>

#include "core/types/number.h"
#include "core/types/numeric.h"
#include "ingest/bytes.h"
#include "ingest/columns/shapes.h"

namespace weir {
namespace {

constexpr int kMicroDigits = 6;
constexpr int kNanoDigits = 9;

// The unit, if any, under which a count falls in the years 1990 to 2099. Units differ a
// thousandfold, so no two can.
std::optional<int> EvidentUnit(double count) {
  constexpr double kFirstSecond = 631'152'000;
  constexpr double kEndSecond = 4'102'444'800;
  for (int digits = 0; digits <= kNanoDigits; digits += 3, count /= 1000) {
    if (count >= kFirstSecond && count < kEndSecond) return digits;
  }
  return std::nullopt;
}

RowResult<TimestampTz> ReadEpoch(std::string_view text, std::optional<int> digits) {
  constexpr int64_t kMicrosPerUnit[] = {kMicrosPerSecond, 1000, 1};
  const RowResult<int64_t> whole = ParseInt64(text);
  if (whole && !digits) digits = EvidentUnit(static_cast<double>(*whole));
  if (whole && digits && *digits <= kMicroDigits) {
    return FromMicros<TimestampTz>(static_cast<__int128>(*whole) * kMicrosPerUnit[*digits / 3]);
  }
  const RowResult<Numeric> count = ParseNumeric(text);
  if (!count) return RowState::kDatetimeOverflow;
  if (!digits) digits = EvidentUnit(ToDouble(*count));
  if (!digits) return RowState::kUnknownUnit;
  RowResult<Numeric> micros = Multiply(*count, Numeric::Of(kMicrosPerSecond, *digits));
  if (micros) micros = Rescale(*micros, 0);
  return micros ? FromMicros<TimestampTz>(micros->digits()) : RowState::kDatetimeOverflow;
}

template <typename T>
RowResult<T> FromInstant(const RowResult<TimestampTz>& instant) {
  if (!instant) return instant.state();
  if constexpr (std::is_same_v<T, Date>) {
    const int64_t days = instant->micros / kMicrosPerDay;
    return DateFromDays(instant->micros % kMicrosPerDay < 0 ? days - 1 : days);
  } else {
    return T{instant->micros};
  }
}

template <typename T>
RowResult<T> ParseWords(std::string_view text, DateOrder order) {
  if constexpr (std::is_same_v<T, Date>) {
    return ParseDate(text, order);
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return ParseTimestamp(text, order);
  } else {
    return ParseTimestampTz(text, order);
  }
}

template <typename T>
RowResult<T> ParsePattern(std::string_view text, const TimeFormat& format) {
  if constexpr (std::is_same_v<T, Date>) {
    return format.ParseDate(text);
  } else if constexpr (std::is_same_v<T, Timestamp>) {
    return format.ParseTimestamp(text);
  } else {
    return format.ParseTimestampTz(text);
  }
}

}  // namespace

template <typename T>
RowResult<T> ReadTime(std::string_view text, const Spelling& spelling) {
  const bool is_iso = text.size() >= 10 && text[4] == '-' && text[7] == '-';
  // One pattern serves all of a source's columns, so those in ISO 8601 or epochs need not fit it.
  if (spelling.time_format) {
    const RowResult<T> time = ParsePattern<T>(text, *spelling.time_format);
    if (time || !(is_iso || (spelling.epoch_digits && ShapeOfNumber(text)))) return time;
  }
  if (HasCommaAfterSeconds(text)) {
    return ParseWords<T>(std::string(text).replace(kSecondsEnd, 1, "."), spelling.date_order);
  }
  if (is_iso) return ParseWords<T>(text, spelling.date_order);

  text = TrimSpace(text);
  const bool is_digits = !text.empty() && std::ranges::all_of(text, IsDigit);
  if (!is_digits && !ShapeOfNumber(text)) return ParseWords<T>(text, spelling.date_order);
  const bool is_compact_date =
      is_digits && text.size() == 8 && (text.starts_with("19") || text.starts_with("20"));
  if (is_compact_date && !spelling.epoch_digits) {
    if (const RowResult<T> time = ParseWords<T>(text, spelling.date_order)) return time;
  }
  return FromInstant<T>(ReadEpoch(text, spelling.epoch_digits));
}

template RowResult<Date> ReadTime(std::string_view, const Spelling&);
template RowResult<Timestamp> ReadTime(std::string_view, const Spelling&);
template RowResult<TimestampTz> ReadTime(std::string_view, const Spelling&);

}  // namespace weir
