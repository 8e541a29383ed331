#include "core/types/time/format.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "core/error.h"
#include "core/types/scanner.h"

namespace weir {
namespace {

using enum TimeField;

Error Unusable(Text pattern, Text problem) {
  return Error(sqlstate::kInvalidParameter, fmt::format("time format \"{}\" {}", pattern, problem))
      .Hint("write it like '%d/%m/%Y %H:%M:%S' or 'DD/MM/YYYY HH24:MI:SS'");
}

struct Directive {
  char letter;
  TimeField field;
  uint8_t width = 0;
};

constexpr Directive kDirectives[] = {
    {'Y', kYear, 4},      {'y', kPosixYear, 2},  {'m', kMonth, 2},    {'b', kMonthName},
    {'B', kMonthName},    {'h', kMonthName},     {'d', kDay, 2},      {'e', kDay, 2},
    {'j', kDayOfYear, 3}, {'a', kWeekdayName},   {'A', kWeekdayName}, {'G', kIsoYear, 4},
    {'V', kIsoWeek, 2},   {'u', kIsoWeekday, 1}, {'H', kHour, 2},     {'k', kHour, 2},
    {'I', kHour12, 2},    {'l', kHour12, 2},     {'p', kMeridiem, 2}, {'M', kMinute, 2},
    {'S', kSecond, 2},    {'f', kFraction, 6},   {'z', kOffset},      {'Z', kZoneName},
    {'s', kEpoch},
};

constexpr std::pair<char, Text> kShorthands[] = {
    {'F', "%Y-%m-%d"},    {'D', "%m/%d/%y"}, {'T', "%H:%M:%S"}, {'R', "%H:%M"},
    {'r', "%I:%M:%S %p"}, {'n', " "},        {'t', " "},
};

void CompileStrptime(Text text, TimePattern& pattern) {
  for (Scanner in(text); !in.done(); in.Skip(1)) {
    if (!in.Take('%') || in.Peek() == '%') {
      pattern.push_back({.field = kLiteral, .quoted = true, .character = in.Peek()});
      continue;
    }
    // These flags say how a field was written, which makes no difference to reading it.
    in.TakeWhile([](char c) { return c == '-' || c == '_' || c == ':'; });
    const auto* directive = std::ranges::find(kDirectives, in.Peek(), &Directive::letter);
    const auto* shorthand =
        std::ranges::find(kShorthands, in.Peek(), &std::pair<char, Text>::first);
    if (directive != std::end(kDirectives)) {
      pattern.push_back({.field = directive->field, .width = directive->width});
    } else if (shorthand != std::end(kShorthands)) {
      CompileStrptime(shorthand->second, pattern);
    } else {
      const Text letter = absl::ascii_isgraph(in.Peek()) ? in.rest().substr(0, 1) : "";
      throw Unusable(text, fmt::format("has the unknown field %{}", letter));
    }
  }
}

// The field that says the same thing as `field`.
TimeField MeaningOf(TimeField field) {
  if (field == kPosixYear) return kYear;
  if (field == kMonthName) return kMonth;
  return field == kHour12 ? kHour : field;
}

// Refuses what would misread every row or reject it, such as Java's 'yyyy-MM-dd HH:mm'.
void CheckUsable(Text text, const TimePattern& pattern) {
  std::bitset<static_cast<size_t>(kLiteral)> given;
  const auto has = [&](TimeField field) { return given[static_cast<size_t>(field)]; };
  for (const PatternItem& item : pattern) {
    if (!item.quoted && absl::ascii_isalpha(item.character)) {
      throw Unusable(text,
                     fmt::format("has the letter {} outside a field and outside double quotes",
                                 item.character));
    }
    if (!item.is_field()) continue;
    if (item.field > kEpoch) throw Unusable(text, "has a field that can only be written");
    if (has(MeaningOf(item.field))) throw Unusable(text, "has the same field twice");
    given.set(static_cast<size_t>(MeaningOf(item.field)));
  }
  if (!has(kYear) && !has(kIsoYear) && !has(kEpoch) && !has(kJulianDay)) {
    throw Unusable(text, "has no year");
  }
  if (has(kDay) && !has(kMonth)) throw Unusable(text, "has a day but no month");
  if (has(kMinute) && !has(kHour)) throw Unusable(text, "has minutes but no hour");
  if (has(kQuarter) && !has(kMonth)) throw Unusable(text, "has a quarter but no month");
  if (has(kIsoYear) != has(kIsoWeek)) throw Unusable(text, "has only one of ISO year and ISO week");
  if (std::ranges::count(pattern, kHour12, &PatternItem::field) > 0 && !has(kMeridiem)) {
    throw Unusable(text, "has a 12-hour clock but no AM or PM");
  }
}

}  // namespace

TimeFormat::TimeFormat(Text pattern) {
  if (pattern.find('%') == Text::npos) {
    pattern_ = CompileTemplate(pattern);
  } else {
    CompileStrptime(pattern, pattern_);
  }
  CheckUsable(pattern, pattern_);
}

RowResult<Date> TimeFormat::ParseDate(Text text) const {
  return Resolve<Date>(ReadByPattern(pattern_, text, Fit::kStrict));
}
RowResult<Timestamp> TimeFormat::ParseTimestamp(Text text) const {
  return Resolve<Timestamp>(ReadByPattern(pattern_, text, Fit::kStrict));
}
RowResult<TimestampTz> TimeFormat::ParseTimestampTz(Text text) const {
  return Resolve<TimestampTz>(ReadByPattern(pattern_, text, Fit::kStrict));
}

}  // namespace weir
