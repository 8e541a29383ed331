#include "core/types/time/pattern.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <optional>

#include "core/types/scanner.h"

namespace weir {
namespace {

struct Keyword {
  Text name;
  TimeField field;
  uint8_t width = 0;
};

using enum TimeField;

// A keyword stands before any that it starts with.
constexpr Keyword kKeywords[] = {
    {"A.D.", kEra, 4},      {"A.M.", kMeridiem, 4},     {"AD", kEra, 2},
    {"AM", kMeridiem, 2},   {"B.C.", kEra, 4},          {"BC", kEra, 2},
    {"CC", kCentury, 2},    {"DAY", kWeekdayName},      {"DDD", kDayOfYear, 3},
    {"DD", kDay, 2},        {"DY", kWeekdayName, 3},    {"D", kWeekday, 1},
    {"FF1", kFraction, 1},  {"FF2", kFraction, 2},      {"FF3", kFraction, 3},
    {"FF4", kFraction, 4},  {"FF5", kFraction, 5},      {"FF6", kFraction, 6},
    {"FX", kExact},         {"HH24", kHour, 2},         {"HH12", kHour12, 2},
    {"HH", kHour12, 2},     {"IDDD", kIsoDayOfYear, 3}, {"ID", kIsoWeekday, 1},
    {"IW", kIsoWeek, 2},    {"IYYY", kIsoYear, 4},      {"IYY", kIsoYear, 3},
    {"IY", kIsoYear, 2},    {"I", kIsoYear, 1},         {"J", kJulianDay, 1},
    {"MI", kMinute, 2},     {"MM", kMonth, 2},          {"MONTH", kMonthName},
    {"MON", kMonthName, 3}, {"MS", kFraction, 3},       {"OF", kOffset},
    {"P.M.", kMeridiem, 4}, {"PM", kMeridiem, 2},       {"Q", kQuarter, 1},
    {"RM", kRomanMonth},    {"SSSSS", kSecondOfDay, 5}, {"SSSS", kSecondOfDay, 4},
    {"SS", kSecond, 2},     {"TZH", kOffsetHour, 2},    {"TZM", kOffsetMinute, 2},
    {"TZ", kZoneName},      {"US", kFraction, 6},       {"WW", kWeekOfYear, 2},
    {"W", kWeekOfMonth, 1}, {"Y,YYY", kYearWithComma},  {"YYYY", kYear, 4},
    {"YYY", kYear, 3},      {"YY", kYear, 2},           {"Y", kYear, 1},
};

// A keyword is all in one case, except that the names of months and days may be capitalized.
std::optional<PatternItem::Case> CaseOf(Text spelling, TimeField field) {
  using enum PatternItem::Case;
  if (std::ranges::none_of(spelling, absl::ascii_islower)) return kUpper;
  if (std::ranges::any_of(spelling.substr(1), absl::ascii_isupper)) return std::nullopt;
  if (absl::ascii_islower(spelling[0])) return kLower;
  if (field == kMonthName || field == kWeekdayName) return kCapitalized;
  return std::nullopt;
}

bool TakeModifier(Scanner& in, Text upper, Text lower) {
  return (in.rest().starts_with(upper) || in.rest().starts_with(lower)) && in.TakeWord(upper);
}

// Drops a prefix even if no keyword follows it, as PostgreSQL does.
std::optional<PatternItem> TakeField(Scanner& in) {
  const bool filled = TakeModifier(in, "FM", "fm");
  const bool translated = !filled && TakeModifier(in, "TM", "tm");
  for (const Keyword& keyword : kKeywords) {
    Scanner after = in;
    if (!after.TakeWord(keyword.name)) continue;
    const auto letter_case = CaseOf(in.rest().substr(0, keyword.name.size()), keyword.field);
    if (!letter_case) continue;
    in = after;
    const bool is_name = keyword.field == kMonthName || keyword.field == kWeekdayName;
    PatternItem item{.field = keyword.field,
                     .width = keyword.width,
                     .letter_case = *letter_case,
                     .padded = !filled && !(translated && is_name),
                     .lower_ordinal = in.Peek() == 't',
                     .rounds = keyword.name.starts_with("FF")};
    item.ordinal = TakeModifier(in, "TH", "th");
    if (!item.ordinal) TakeModifier(in, "SP", "sp");
    return item;
  }
  return std::nullopt;
}

void TakeCharacter(Scanner& in, bool quoted, TimePattern& pattern) {
  const char c = in.Peek();
  const bool separates = !quoted && (absl::ascii_ispunct(c) || absl::ascii_isspace(c));
  pattern.push_back({.field = separates ? kSeparator : kLiteral, .quoted = quoted, .character = c});
  in.Skip(1);
}

}  // namespace

TimePattern CompileTemplate(Text text) {
  TimePattern pattern;
  Scanner in(text);
  while (!in.done()) {
    if (const std::optional<PatternItem> field = TakeField(in)) {
      pattern.push_back(*field);
    } else if (in.Take('"')) {
      while (!in.done() && !in.Take('"')) {
        if (in.rest().size() > 1) in.Take('\\');
        TakeCharacter(in, true, pattern);
      }
    } else if (!in.done()) {
      if (in.Peek(1) == '"') in.Take('\\');
      TakeCharacter(in, false, pattern);
    }
  }
  return pattern;
}

}  // namespace weir
