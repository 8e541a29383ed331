// ReadByPattern.
#include <array>
#include <optional>
#include <utility>

#include "core/types/scanner.h"
#include "core/types/time/pattern.h"
#include "core/types/unicode.h"

namespace weir {
namespace {

using enum TimeField;

constexpr RowState kRead = RowState::kValue;
constexpr RowState kMismatch = RowState::kInvalidDatetime;

// The year nearest to 2020 that ends in these digits.
int64_t WidenShortYear(int64_t year) {
  if (year < 100) return WidenYear(year);
  return year + (year < 520 ? 2000 : 1000);
}

// Whether a number ends where its digits do, and not after its width because digits follow.
bool IsDelimited(std::span<const PatternItem> items) {
  if (items.size() == 1 || items[0].ordinal) return true;
  const PatternItem& next = items[1];
  if (!next.is_field()) return !absl::ascii_isdigit(next.character);
  return next.field == kOffsetHour || (next.field >= kMonthName && next.field <= kZoneName);
}

class PatternReader {
 public:
  PatternReader(Text text, Fit fit) : in_(text), strict_(fit == Fit::kStrict) {}

  RowResult<WrittenTime> Read(std::span<const PatternItem> items) {
    bool has_text = !in_.done();
    if (strict_ || (!items.empty() && items[0].field != kExact)) SkipSpaces();
    for (; !items.empty() && (strict_ || has_text); items = items.subspan(1)) {
      const RowState state = ReadItem(items);
      if (state != kRead) return state;
      has_text = !in_.done();
    }
    in_.TakeSpaces();
    if (strict_ && !in_.done()) return kMismatch;
    return Assemble();
  }

 private:
  bool Has(TimeField field) const { return (given_ >> static_cast<int>(field) & 1) != 0; }
  int64_t Get(TimeField field) const { return values_[static_cast<size_t>(field)]; }
  RowState Set(TimeField field, std::optional<int64_t> value) {
    if (!value || (Get(field) != 0 && Get(field) != *value)) return kMismatch;
    values_[static_cast<size_t>(field)] = *value;
    given_ |= 1U << static_cast<int>(field);
    return kRead;
  }

  void SkipSpaces() { spare_spaces_ += std::ssize(in_.TakeSpaces()); }
  void SkipCharacter() {
    last_skipped_ = in_.Peek();
    in_.Skip(1);
    in_.TakeWhile(IsContinuationByte);
  }

  RowState ReadItem(std::span<const PatternItem> items) {
    const PatternItem& item = items[0];
    if (item.field == kExact) {
      exact_ = true;
      return kRead;
    }
    if (!item.is_field()) return strict_ ? MatchCharacter(item) : PassCharacter(item);
    const bool loose = !strict_ && !exact_;
    if (loose) SkipSpaces();
    const RowState state = ReadField(item, IsDelimited(items));
    if (item.ordinal) in_.Skip(2);
    last_skipped_ = 0;
    spare_spaces_ = 0;
    if (loose) SkipSpaces();
    return state;
  }

  RowState MatchCharacter(const PatternItem& item) {
    if (!absl::ascii_isspace(item.character)) {
      return in_.TakeWord({&item.character, 1}) ? kRead : kMismatch;
    }
    in_.TakeSpaces();
    return kRead;
  }

  // A separator passes over any one separator, if there is one. A literal passes over any one
  // character, which may be a space that was skipped already.
  RowState PassCharacter(const PatternItem& item) {
    if (IsContinuationByte(item.character)) return kRead;
    if (exact_) {  // NOLINT(bugprone-branch-clone): the cases read best in this order
      SkipCharacter();
    } else if (item.field == kSeparator) {
      if (absl::ascii_isspace(in_.Peek()) || absl::ascii_ispunct(in_.Peek())) {
        SkipCharacter();
      } else {
        --spare_spaces_;
      }
    } else if (spare_spaces_ > 0) {
      --spare_spaces_;
    } else {
      SkipCharacter();
    }
    return kRead;
  }

  RowState ReadField(const PatternItem& item, bool delimited) {
    static constexpr Text kMeridiems[] = {"AM", "PM"};
    static constexpr Text kDottedMeridiems[] = {"A.M.", "P.M."};
    static constexpr Text kEras[] = {"AD", "BC"};
    static constexpr Text kDottedEras[] = {"A.D.", "B.C."};
    switch (item.field) {
      case kMonthName: {
        const std::optional<int64_t> index = TakeName(kMonthNames, item);
        return index ? Set(kMonth, *index + 1) : kMismatch;
      }
      case kWeekdayName:
        return Set(kWeekdayName, TakeName(kWeekdayNames, item));
      case kMeridiem:
        return Set(kMeridiem, in_.TakeName(item.width == 2 ? kMeridiems : kDottedMeridiems));
      case kEra:
        return Set(kEra, in_.TakeName(item.width == 2 ? kEras : kDottedEras));
      case kOffset:
      case kZoneName:
        return strict_ ? ReadZone() : RowState::kInvalidTimeFormat;
      case kOffsetHour:
        // A separator before the field may have passed over its minus sign.
        negative_ = in_.AtSign() ? in_.TakeSign() < 0 : spare_spaces_ > 0 && last_skipped_ == '-';
        break;
      case kFraction:
        if (!strict_ || !delimited) break;
        return in_.AtDigit() ? Set(kFraction, in_.TakeMicros()) : kMismatch;
      case kEpoch:
        negative_ = in_.Take('-');
        break;
      default:
        if (item.field > kEpoch) return RowState::kInvalidTimeFormat;
    }
    return ReadNumber(item, delimited);
  }

  std::optional<int64_t> TakeName(std::span<const Text> names, const PatternItem& item) {
    if (strict_) return in_.TakeNameOrAbbreviation(names);
    return in_.TakeName(names, item.width == 0 ? Text::npos : item.width);
  }

  RowState ReadZone() {
    if (in_.AtSign()) {
      const RowResult<int64_t> offset = in_.TakeOffset();
      if (offset) zone_ = Zone::East(*offset);
      return offset.state();
    }
    const RowResult<Zone> zone = Zone::Named(in_.TakeZoneName());
    if (zone) zone_ = *zone;
    return zone.state();
  }

  RowState ReadNumber(const PatternItem& item, bool delimited) {
    const bool is_year = item.field == kYear || item.field == kIsoYear;
    const bool unbounded =
        item.field == kJulianDay || item.field == kEpoch || item.field == kSecondOfDay || !strict_;
    const bool any_width = delimited || !item.padded;
    const size_t before = in_.rest().size();
    in_.TakeSpaces();
    const size_t width = item.width - (!strict_ && in_.AtSign() ? 1 : 0);
    const int sign = strict_ ? 1 : in_.TakeSign();
    const Scanner::Number number = in_.TakeNumber(any_width && unbounded ? Text::npos : width);
    const bool needs_all_digits = strict_ ? is_year || item.field == kPosixYear : !any_width;
    if (number.digits == 0 || (needs_all_digits && std::cmp_less(number.digits, width)))
      return kMismatch;
    if (item.field != kEpoch && number.value > std::numeric_limits<int32_t>::max()) {
      return RowState::kDatetimeOverflow;
    }

    int64_t value = sign * number.value;
    const size_t length = before - in_.rest().size();
    if (is_year && item.width < 4 && length < 4) value = WidenShortYear(value);
    if (item.field == kPosixYear) return Set(kYear, value + (value < 69 ? 2000 : 1900));
    if (item.field == kFraction) {
      const size_t places = item.width == 3 && !item.rounds ? std::min<size_t>(length, 3) : length;
      for (size_t i = places; i < 6; ++i) value *= 10;
    }
    return Set(item.field, value);
  }

  RowResult<CivilDate> AssembleDate() const {
    const bool by_week = Has(kIsoYear) || Has(kIsoWeek) || Has(kIsoWeekday);
    if (by_week && (Has(kYear) || Has(kMonth) || Has(kDay) || Has(kDayOfYear) || Has(kWeekday))) {
      return kMismatch;
    }
    if (Get(kJulianDay) != 0) return CivilDateOf(Get(kJulianDay) - kJulianDayOfEpoch);

    CivilDate date{Get(by_week ? kIsoYear : kYear), Get(kMonth), Get(kDay)};
    // to_timestamp takes a zero for a field that was left out.
    if (strict_ && (date.year == 0 || (Has(kMonth) && date.month == 0) ||
                    (Has(kDay) && date.day == 0) || (Has(kDayOfYear) && Get(kDayOfYear) == 0))) {
      return RowState::kDatetimeOverflow;
    }
    if (Get(kEra) == 1) date.year = -date.year;
    if (date.year < 0) ++date.year;
    if (Has(kIsoWeek)) {
      if (Get(kIsoWeek) < 1 || Get(kIsoWeek) > 53 ||
          (Has(kIsoWeekday) && (Get(kIsoWeekday) < 1 || Get(kIsoWeekday) > 7))) {
        return RowState::kDatetimeOverflow;
      }
      const int64_t weekday =
          Has(kWeekdayName) ? ((Get(kWeekdayName) + 6) % 7) + 1 : Get(kIsoWeekday);
      return CivilDateOf(MondayOf(DaysOf({date.year, 1, 4})) + (7 * (Get(kIsoWeek) - 1)) +
                         std::max<int64_t>(weekday - 1, 0));
    }
    if (Get(kDayOfYear) != 0 && (date.month <= 1 || date.day <= 1)) {
      if (Get(kYear) == 0) return kMismatch;
      const CivilDate counted = CivilDateOf(DaysOf({date.year}) + Get(kDayOfYear) - 1);
      if (counted.year != date.year) return RowState::kDatetimeOverflow;
      if (date.month <= 1) date.month = counted.month;
      if (date.day <= 1) date.day = counted.day;
    }
    return CivilDate{date.year, date.month == 0 ? 1 : date.month, date.day == 0 ? 1 : date.day};
  }

  RowResult<ClockFace> AssembleClock() const {
    ClockFace clock = ClockFace::Of(Get(kSecondOfDay) * kMicrosPerSecond);
    if (Has(kHour) && Has(kHour12) && Get(kHour) != Get(kHour12)) return kMismatch;
    if (Has(kHour) || Has(kHour12)) clock.hour = Get(Has(kHour) ? kHour : kHour12);
    if (Has(kMinute)) clock.minute = Get(kMinute);
    if (Has(kSecond)) clock.second = Get(kSecond);
    clock.micros = Get(kFraction);
    if (Has(kHour12) || Has(kMeridiem)) {
      if (clock.hour < 1 || clock.hour > 12) return kMismatch;
      clock.hour = HourOfDay(clock.hour, Get(kMeridiem) == 1);
    }
    if (!strict_ && (clock.hour >= 24 || clock.second >= 60 || clock.micros >= kMicrosPerSecond)) {
      return RowState::kDatetimeOverflow;
    }
    return clock;
  }

  RowResult<WrittenTime> Assemble() {
    if (Has(kEpoch)) {
      const __int128 micros = (__int128{Get(kEpoch)} * kMicrosPerSecond) + Get(kFraction);
      const RowResult<Timestamp> time = FromMicros<Timestamp>(negative_ ? -micros : micros);
      if (!time) return time.state();
      return WrittenTime{DayOf(time->micros), TimeOfDay(time->micros)};
    }
    const RowResult<CivilDate> date = AssembleDate();
    const RowResult<ClockFace> clock = AssembleClock();
    if (!date || !clock) return std::max(date.state(), clock.state());
    if (Has(kOffsetHour) || Has(kOffsetMinute)) {
      const ClockFace offset{Get(kOffsetHour), Get(kOffsetMinute)};
      if (offset.hour > kMaxOffsetHours || !offset.IsTimeOfDay())
        return RowState::kDatetimeOverflow;
      zone_ = Zone::East(negative_ ? -offset.total() : offset.total());
    }
    return WrittenTime::Of(*date, *clock, zone_);
  }

  Scanner in_;
  bool strict_;
  bool exact_ = false;
  int64_t spare_spaces_ = 0;  // Spaces skipped since the last field, less separators not found.
  char last_skipped_ = 0;
  std::array<int64_t, static_cast<size_t>(kEpoch) + 1> values_{};
  uint32_t given_ = 0;
  bool negative_ = false;  // The sign of an offset or of an epoch.
  Zone zone_;
};

}  // namespace

RowResult<WrittenTime> ReadByPattern(const TimePattern& pattern, Text text, Fit fit) {
  return PatternReader(text, fit).Read(pattern);
}

}  // namespace weir
