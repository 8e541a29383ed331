#include "core/types/time/free_form.h"

#include <array>
#include <optional>

#include "core/types/scanner.h"
#include "core/types/time/name_table.h"

namespace weir {
namespace {

struct Word {
  enum class Kind : uint8_t { kMonth, kWeekday, kMeridiem, kEra, kFiller };
  Kind kind;
  int64_t value = 0;
};

NameTable<Word> ListWords() {
  using enum Word::Kind;
  NameTable<Word> table;
  for (int64_t month = 1; const Text name : kMonthNames) {
    table.Add(name, {kMonth, month});
    table.Add(name.substr(0, 3), {kMonth, month++});
  }
  table.Add("sept", {kMonth, 9});
  for (const Text name : kWeekdayNames) {
    table.Add(name, {kWeekday});
    table.Add(name.substr(0, 3), {kWeekday});
  }
  for (const Text name : {"tues", "weds", "thur", "thurs"}) table.Add(name, {kWeekday});
  for (const Text name : {"t", "at", "on"}) table.Add(name, {kFiller});
  table.Add("am", {kMeridiem, 0});
  table.Add("pm", {kMeridiem, 1});
  table.Add("ad", {kEra, 0});
  table.Add("bc", {kEra, 1});
  return table;
}

const Word* FindWord(Text text) {
  static const NameTable<Word> words = ListWords();
  return words.Find(text);
}

// Collects the parts of a text in whatever order they come, each at most once.
class FreeFormReader {
 public:
  explicit FreeFormReader(Text text) : in_(text) {}

  RowState ReadParts() {
    while (true) {
      in_.TakeWhile([](char c) { return c == ',' || absl::ascii_isspace(c); });
      if (in_.done()) return Check(HasDate());
      const RowState state = in_.AtDigit()    ? ReadDigits()
                             : in_.AtLetter() ? ReadWord()
                                              : SetZone(in_.TakeOffset());
      if (state != RowState::kValue) return state;
    }
  }

  RowResult<WrittenTime> Assemble(DateOrder order) const {
    Scanner::Number year;
    CivilDate date;
    const auto& [first, second, third] = numbers_;
    const bool year_first = first.digits > 2;
    if (month_) {
      year = year_first ? first : second;
      date = {.month = *month_, .day = (year_first ? second : first).value};
    } else if (year_first) {
      year = first;
      date = {.month = second.value, .day = third.value};
      // PostgreSQL would take three digits for a day of the year.
      if (second.digits > 2) return RowState::kInvalidDatetime;
    } else {
      if (third.digits != 2 && third.digits != 4) return RowState::kInvalidDatetime;
      if (order == DateOrder::kUnknown) return RefuseToGuess();
      year = third;
      date = {.month = first.value, .day = second.value};
      if (order == DateOrder::kDayFirst) std::swap(date.month, date.day);
    }
    const bool before_christ = era_ == 1;
    date.year = year.digits <= 2 && !before_christ ? WidenYear(year.value) : year.value;
    if (date.year == 0) return RowState::kDatetimeOverflow;
    if (before_christ) date.year = 1 - date.year;

    ClockFace clock = clock_.value_or(ClockFace{});
    if (meridiem_) {
      if (clock.hour > 12) return RowState::kDatetimeOverflow;
      clock.hour = HourOfDay(clock.hour, meridiem_ == 1);
    }
    return WrittenTime::Of(date, clock, zone_.value_or(Zone()));
  }

 private:
  static RowState Check(bool valid) {
    return valid ? RowState::kValue : RowState::kInvalidDatetime;
  }
  template <typename T>
  static RowState SetOnce(std::optional<T>& part, T value) {
    return Check(!std::exchange(part, value));
  }
  static bool IsDateSeparator(char c) { return c == '-' || c == '/' || c == '.'; }

  size_t DateParts() const { return count_ + (month_ ? 1 : 0); }
  bool HasDate() const { return DateParts() == 3; }

  RowState RefuseToGuess() const {
    return Assemble(DateOrder::kDayFirst) || Assemble(DateOrder::kMonthFirst)
               ? RowState::kAmbiguousDateOrder
               : RowState::kDatetimeOverflow;
  }

  RowState SetZone(RowResult<int64_t> offset) {
    return offset ? SetOnce(zone_, Zone::East(*offset)) : offset.state();
  }

  RowState ReadDigits() {
    const Scanner::Number number = in_.TakeNumber();
    if (in_.Peek() == ':') return ReadClock(number.value);
    if (HasDate()) return ReadPackedClock(number);
    if (DateParts() == 0 && number.digits == 8) {
      numbers_ = {
          {{number.value / 10'000, 4}, {number.value / 100 % 100, 2}, {number.value % 100, 2}}};
      count_ = 3;
      return RowState::kValue;
    }
    // Six digits on their own may be a time or a date as well as a year.
    if (number.digits >= 6 && !IsDateSeparator(in_.Peek())) return RowState::kInvalidDatetime;
    numbers_[count_++] = number;
    return ReadJoinedDate();
  }

  // After the first part of a date such as 2024-01-31 or Jan/31/2024, reads the other two.
  RowState ReadJoinedDate() {
    const char separator = in_.Peek();
    if (DateParts() != 1 || !IsDateSeparator(separator)) return RowState::kValue;
    if (month_ && separator == '.' && in_.Peek(1) == ' ') return Check(in_.Take('.'));
    while (!HasDate()) {
      if (!in_.Take(separator)) return RowState::kInvalidDatetime;
      if (in_.AtDigit()) {
        numbers_[count_++] = in_.TakeNumber();
        continue;
      }
      const Word* word = FindWord(in_.TakeLetters());
      if (word == nullptr || word->kind != Word::Kind::kMonth || month_) {
        return RowState::kInvalidDatetime;
      }
      month_ = word->value;
    }
    // Web servers' logs join the time to the date with a colon.
    if (in_.AtDigit(1)) in_.Take(':');
    // In 2024-01-31-10, the last number may be an hour as well as an offset.
    return Check(in_.Peek() != '-');
  }

  RowState ReadClock(int64_t hour) {
    ClockFace clock{.hour = hour};
    if (!in_.Take(':') || !in_.AtDigit()) return RowState::kInvalidDatetime;
    clock.minute = in_.TakeNumber().value;
    if (in_.Take(':')) {
      if (!in_.AtDigit()) return RowState::kInvalidDatetime;
      clock.second = in_.TakeNumber().value;
      if (in_.Take('.')) clock.micros = in_.TakeMicros();
    }
    return SetOnce(clock_, clock);
  }

  // HHMM or HHMMSS.
  RowState ReadPackedClock(Scanner::Number number) {
    if (number.digits != 4 && number.digits != 6) return RowState::kInvalidDatetime;
    const int64_t packed = number.digits == 4 ? number.value * 100 : number.value;
    ClockFace clock{packed / 10'000, packed / 100 % 100, packed % 100};
    if (number.digits == 6 && in_.Take('.')) clock.micros = in_.TakeMicros();
    return SetOnce(clock_, clock);
  }

  RowState ReadWord() {
    const Scanner start = in_;
    const Word* word = FindWord(in_.TakeLetters());
    if (word == nullptr) {
      in_ = start;
      const RowResult<Zone> zone = Zone::Named(in_.TakeZoneName());
      if (zone) return SetOnce(zone_, *zone);
      return HasDate() && clock_ ? zone.state() : RowState::kInvalidDatetime;
    }
    switch (word->kind) {
      case Word::Kind::kMonth:
        if (HasDate() || month_) return RowState::kInvalidDatetime;
        month_ = word->value;
        return ReadJoinedDate();
      case Word::Kind::kWeekday:
        return SetOnce(weekday_, word->value);
      case Word::Kind::kMeridiem:
        return SetOnce(meridiem_, word->value);
      case Word::Kind::kEra:
        return SetOnce(era_, word->value);
      case Word::Kind::kFiller:
        break;
    }
    return Check(!in_.done());
  }

  Scanner in_;
  std::array<Scanner::Number, 3> numbers_;  // Those of the date, as they came.
  size_t count_ = 0;
  std::optional<int64_t> month_;  // If it was named.
  std::optional<int64_t> weekday_;
  std::optional<int64_t> meridiem_;
  std::optional<int64_t> era_;
  std::optional<ClockFace> clock_;
  std::optional<Zone> zone_;
};

std::optional<WrittenTime> ReadSpecialValue(Text text) {
  Scanner in(text);
  in.TakeSpaces();
  WrittenTime time;
  if (in.TakeWord("infinity")) {
    time.infinity = 1;
  } else if (in.TakeWord("-infinity")) {
    time.infinity = -1;
  } else if (!in.TakeWord("epoch")) {
    return std::nullopt;
  }
  in.TakeSpaces();
  return in.done() ? std::optional(time) : std::nullopt;
}

}  // namespace

RowResult<WrittenTime> ReadFreeForm(Text text, DateOrder order) {
  FreeFormReader reader(text);
  const RowState state = reader.ReadParts();
  if (state == RowState::kValue) return reader.Assemble(order);
  if (const std::optional<WrittenTime> special = ReadSpecialValue(text)) return *special;
  return state;
}

}  // namespace weir
