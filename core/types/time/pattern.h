// Compiled patterns for reading and writing times. docs/types.md lists their fields.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/types/time/written_time.h"

namespace weir {

enum class TimeField : uint8_t {
  // These can be read and written.
  kYear,
  kMonth,
  kDay,
  kDayOfYear,
  kIsoYear,
  kIsoWeek,
  kIsoWeekday,
  kJulianDay,
  kHour,
  kHour12,
  kMinute,
  kSecond,
  kSecondOfDay,
  kFraction,
  kWeekday,
  kQuarter,
  kOffsetHour,
  kOffsetMinute,
  kMonthName,
  kWeekdayName,
  kMeridiem,
  kEra,
  kOffset,
  kZoneName,
  // These come only from strptime patterns, and so are only read.
  kPosixYear,
  kEpoch,
  // These are only written.
  kCentury,
  kWeekOfYear,
  kWeekOfMonth,
  kIsoDayOfYear,
  kYearWithComma,
  kRomanMonth,
  // These are not fields.
  kLiteral,    // One character that was quoted, or is a letter or a digit.
  kSeparator,  // Any other character.
  kExact,      // FX
};

struct PatternItem {
  enum class Case : uint8_t { kUpper, kLower, kCapitalized };

  bool is_field() const { return field < TimeField::kLiteral; }

  TimeField field = TimeField::kLiteral;
  // Digits of a number; letters of a name, or 0 for all of them; 4 for A.M. as against AM.
  uint8_t width = 0;
  Case letter_case = Case::kUpper;
  bool padded = true;    // Unless FM goes before it.
  bool ordinal = false;  // TH or th follows it.
  bool lower_ordinal = false;
  bool quoted = false;
  bool rounds = false;  // FF1 to FF6, as against MS and US.
  char character = 0;   // One byte of a literal or separator.
};

using TimePattern = std::vector<PatternItem>;

// A template of to_char and to_timestamp. Any text is one.
TimePattern CompileTemplate(Text text);

enum class Fit : uint8_t {
  kLoose,   // As to_timestamp: separators need not match, and either side may end early.
  kStrict,  // All of the text fits all of the pattern.
};
// Fails with kInvalidTimeFormat at a field that cannot be read.
RowResult<WrittenTime> ReadByPattern(const TimePattern& pattern, Text text, Fit fit);

// As to_char. The time is finite. An interval has no fields that need a calendar: kInvalidDatetime.
void AppendByPattern(const TimePattern& pattern, Timestamp time, bool has_zone, std::string& out);
RowState AppendByPattern(const TimePattern& pattern, Interval interval, std::string& out);

}  // namespace weir
