// AppendByPattern.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/types/interval.h"
#include "core/types/time/pattern.h"

namespace weir {
namespace {

using enum TimeField;

constexpr int64_t kPowersOfTen[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000};
constexpr size_t kLongestName = 9;
constexpr std::array<Text, 12> kRomanMonths = {"I",   "II",   "III", "IV", "V",  "VI",
                                               "VII", "VIII", "IX",  "X",  "XI", "XII"};

void AppendPadded(int64_t value, size_t width, std::string& out) {
  std::array<char, 20> digits{};
  const Text text(digits.data(), std::to_chars(digits.begin(), digits.end(), std::abs(value)).ptr);
  if (value < 0) out += '-';
  if (text.size() < width) out.append(width - text.size(), '0');
  out += text;
}

Text OrdinalSuffix(int64_t value) {
  static constexpr Text kSuffixes[] = {"TH", "ST", "ND", "RD"};
  const int64_t last = std::abs(value) % 10;
  return kSuffixes[last > 3 || std::abs(value) / 10 % 10 == 1 ? 0 : last];
}

// Writes the fields of a time, or of an interval, which has no `days` since 1970.
struct PatternWriter {
  RowState Write(const TimePattern& pattern) const {
    for (const PatternItem& item : pattern) {
      if (item.field == kExact) continue;
      if (!item.is_field()) {
        out += item.character;
      } else if (!WriteClockField(item) && !WriteCountedField(item)) {
        if (!days) return RowState::kInvalidDatetime;
        WriteCalendarField(item, *days);
      }
    }
    return RowState::kValue;
  }

  bool Number(const PatternItem& item, int64_t value, size_t width) const {
    AppendPadded(value, item.padded ? width : 0, out);
    return Ordinal(item, value);
  }
  bool Number(const PatternItem& item, int64_t value) const {
    return Number(item, value, item.width);
  }
  // Here a minus sign counts towards the width.
  bool Within(const PatternItem& item, int64_t value) const {
    return Number(item, value, item.width - (value < 0 ? 1 : 0));
  }
  bool Ordinal(const PatternItem& item, int64_t value) const {
    if (!item.ordinal) return true;
    for (const char c : OrdinalSuffix(value))
      out += item.lower_ordinal ? absl::ascii_tolower(c) : c;
    return true;
  }
  bool Year(const PatternItem& item, int64_t year) const {
    if (days) year = YearOfEra(year);
    return Number(item, item.width < 4 ? year % kPowersOfTen[item.width] : year);
  }
  bool Word(const PatternItem& item, Text word, size_t width = 0) const {
    using enum PatternItem::Case;
    for (const char c : word) {
      out += item.letter_case == kCapitalized ? c
             : item.letter_case == kLower     ? absl::ascii_tolower(c)
                                              : absl::ascii_toupper(c);
    }
    if (item.padded && word.size() < width) out.append(width - word.size(), ' ');
    return true;
  }
  bool Name(const PatternItem& item, Text name) const {
    return item.width == 0 ? Word(item, name, kLongestName)
                           : Word(item, name.substr(0, item.width));
  }

  // These return whether the field was one of theirs.
  bool WriteClockField(const PatternItem& item) const {
    switch (item.field) {
      case kHour:
        return Number(item, clock.hour);
      case kHour12:
        return Number(item, clock.hour % 12 == 0 ? 12 : clock.hour % 12);
      case kMinute:
        return Number(item, clock.minute);
      case kSecond:
        return Number(item, clock.second);
      case kSecondOfDay:
        return Number(item, clock.total() / kMicrosPerSecond, 0);
      case kFraction: {
        const int64_t fraction = clock.micros / kPowersOfTen[6 - item.width];
        AppendPadded(fraction, item.width - (fraction < 0 ? 1 : 0), out);
        return Ordinal(item, fraction);
      }
      case kMeridiem:
        if (clock.hour % 24 >= 12) return Word(item, item.width == 2 ? "PM" : "P.M.");
        return Word(item, item.width == 2 ? "AM" : "A.M.");
      default:
        return false;
    }
  }

  bool WriteCountedField(const PatternItem& item) const {
    switch (item.field) {
      case kYear:
        return Year(item, date.year);
      case kMonth:
        return Number(item, date.month);
      case kDayOfYear:
        if (days) return Number(item, DayOfYear(*days));
        return Within(item, (((date.year * 12) + date.month) * kDaysPerIntervalMonth) + date.day);
      case kDay:
        return Within(item, date.day);
      default:
        return false;
    }
  }

  bool WriteCalendarField(const PatternItem& item, int64_t day) const {
    switch (item.field) {
      case kIsoYear:
        return Year(item, IsoYear(day));
      case kIsoWeek:
        return Number(item, IsoWeek(day));
      case kIsoWeekday:
        return Number(item, IsoWeekday(day));
      case kIsoDayOfYear:
        return Number(item, (7 * (IsoWeek(day) - 1)) + IsoWeekday(day));
      case kJulianDay:
        return Number(item, day + kJulianDayOfEpoch);
      case kWeekday:
        return Number(item, Weekday(day) + 1);
      case kQuarter:
        return Number(item, (date.month + 2) / 3);
      case kCentury:
        return Number(item, OrdinalSpan(date.year, 100));
      case kWeekOfYear:
        return Number(item, (DayOfYear(day) + 6) / 7);
      case kWeekOfMonth:
        return Number(item, (date.day + 6) / 7);
      case kYearWithComma:
        AppendPadded(YearOfEra(date.year) / 1000, 0, out);
        out += ',';
        AppendPadded(YearOfEra(date.year) % 1000, 3, out);
        return Ordinal(item, YearOfEra(date.year));
      case kMonthName:
        return Name(item, kMonthNames[date.month - 1]);
      case kWeekdayName:
        return Name(item, kWeekdayNames[Weekday(day)]);
      case kRomanMonth:
        return Word(item, kRomanMonths[date.month - 1], 4);
      case kEra:
        if (date.year <= 0) return Word(item, item.width == 2 ? "BC" : "B.C.");
        return Word(item, item.width == 2 ? "AD" : "A.D.");
      case kZoneName:
        return Word(item, has_zone ? "UTC" : "");
      case kOffset:
        return Word(item, item.padded ? "+00" : "+0");
      case kOffsetHour:
        return Word(item, "+00");
      case kOffsetMinute:
        return Word(item, "00");
      default:
        return false;
    }
  }

  CivilDate date;
  ClockFace clock;
  std::optional<int64_t> days;
  bool has_zone;
  std::string& out;
};

}  // namespace

void AppendByPattern(const TimePattern& pattern, Timestamp time, bool has_zone, std::string& out) {
  const int64_t days = DayOf(time.micros);
  PatternWriter{CivilDateOf(days), ClockFace::Of(TimeOfDay(time.micros)), days, has_zone, out}
      .Write(pattern);
}

RowState AppendByPattern(const TimePattern& pattern, Interval interval, std::string& out) {
  const CivilDate parts{interval.months / 12, interval.months % 12, interval.days};
  return PatternWriter{parts, ClockFace::Of(interval.micros), std::nullopt, false, out}.Write(
      pattern);
}

}  // namespace weir
