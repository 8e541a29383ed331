#include "core/types/interval.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "core/types/scanner.h"
#include "core/types/time/calendar.h"
#include "core/types/time/unit.h"

namespace weir {
namespace {

// Both parts have the sign of the whole.
struct Quantity {
  int64_t whole = 0;
  double fraction = 0;
};

std::optional<Quantity> TakeQuantity(Scanner& in, int sign) {
  if (!in.AtDigit() && !(in.Peek() == '.' && in.AtDigit(1))) return std::nullopt;
  const int64_t whole = in.TakeNumber().value;
  return Quantity{sign * whole, in.Take('.') ? sign * in.TakeFraction() : 0};
}

// Adds up quantities. A fraction of a year becomes whole months; any other spills into the smaller
// units.
struct Sum {
  void Add(Quantity quantity, TimeUnit unit) {
    // The scanner stops counting there.
    overflow |= std::abs(quantity.whole) == std::numeric_limits<int64_t>::max();
    const __int128 whole = quantity.whole;
    if (unit < TimeUnit::kDay) {
      micros += whole * MicrosIn(unit);
      AddMicros(quantity.fraction * static_cast<double>(MicrosIn(unit)));
    } else if (unit < TimeUnit::kMonth) {
      const int length = unit == TimeUnit::kWeek ? 7 : 1;
      days += whole * length;
      AddDays(quantity.fraction * length);
    } else if (unit == TimeUnit::kMonth) {
      months += whole;
      AddDays(quantity.fraction * kDaysPerIntervalMonth);
    } else {
      const int64_t years = MonthsIn(unit) / 12;
      months += (whole * MonthsIn(unit)) +
                std::llrint(quantity.fraction * static_cast<double>(years) * 12);
    }
  }
  void AddDays(double amount) {
    days += static_cast<int64_t>(amount);
    AddMicros((amount - std::trunc(amount)) * kMicrosPerDay);
  }
  void AddMicros(double amount) {
    const double rest = amount - std::trunc(amount);
    micros += static_cast<int64_t>(amount) + (rest > 0.5 ? 1 : 0) - (rest < -0.5 ? 1 : 0);
  }

  RowResult<Interval> Total(int sign = 1) const {
    if (overflow) return RowState::kDatetimeOverflow;
    return IntervalOf(sign * months, sign * days, sign * micros);
  }

  __int128 months = 0;
  __int128 days = 0;
  __int128 micros = 0;
  bool overflow = false;
};

// What follows the P of P1Y2M3DT4H5M6S.
RowResult<Interval> ParseIso8601(Scanner in) {
  using enum TimeUnit;
  static constexpr Text kDesignators = "YMWDHMS";
  static constexpr TimeUnit kUnits[] = {kYear, kMonth, kWeek, kDay, kHour, kMinute, kSecond};
  constexpr size_t kFirstOfTime = 4;
  if (in.done()) return RowState::kInvalidDatetime;
  Sum sum;
  bool in_time = false;
  while (!in.done()) {
    if (in.Take('T')) {
      in_time = true;
      continue;
    }
    const std::optional<Quantity> quantity = TakeQuantity(in, in.Take('-') ? -1 : 1);
    const size_t index = kDesignators.find(in.Peek(), in_time ? kFirstOfTime : 0);
    if (!quantity || index >= (in_time ? kDesignators.size() : kFirstOfTime)) {
      return RowState::kInvalidDatetime;
    }
    in.Skip(1);
    // Here PostgreSQL reads the number as one double, which shows in the fraction's last bits.
    const auto whole = static_cast<double>(quantity->whole);
    sum.Add({quantity->whole, whole + quantity->fraction - whole}, kUnits[index]);
  }
  return sum.Total();
}

constexpr uint32_t Bit(TimeUnit unit) { return 1U << static_cast<int>(unit); }

// Reads terms such as "1.5 hours", "02:00:30" and "1-6". Each unit may be given once.
class TermReader {
 public:
  explicit TermReader(Text text) : in_(text) {}

  RowResult<Interval> Read() {
    bool ago = false;
    SkipFiller();
    while (!in_.done() && !ago) {
      const RowState state = ReadTerm();
      if (state != RowState::kValue) return state;
      SkipFiller();
      ago = in_.TakeWord("ago");
    }
    SkipFiller();
    if (!in_.done() || given_ == 0) return RowState::kInvalidDatetime;
    if (bare_ && !Add(*bare_, TimeUnit::kSecond)) return RowState::kInvalidDatetime;
    return sum_.Total(ago ? -1 : 1);
  }

 private:
  static constexpr uint32_t kAllOfSeconds = Bit(TimeUnit::kMinute) - 1;
  static constexpr uint32_t kAllOfClock = Bit(TimeUnit::kDay) - 1;
  static constexpr uint32_t kBareNumber = 1U << 31;

  static RowState Check(bool valid) {
    return valid ? RowState::kValue : RowState::kInvalidDatetime;
  }

  void SkipFiller() {
    in_.TakeWhile([](char c) { return c == ',' || c == '@' || absl::ascii_isspace(c); });
  }
  bool Claim(uint32_t units) { return (std::exchange(given_, given_ | units) & units) == 0; }
  bool Add(Quantity quantity, TimeUnit unit) {
    sum_.Add(quantity, unit);
    return Claim(unit == TimeUnit::kSecond && quantity.fraction != 0 ? kAllOfSeconds : Bit(unit));
  }
  // A number with no unit counts days if hours follow it, and seconds if nothing does.
  bool SettleBareNumber(bool hours_follow) {
    if (!bare_) return true;
    return hours_follow && Add(*std::exchange(bare_, std::nullopt), TimeUnit::kDay);
  }

  RowState ReadTerm() {
    const int sign = in_.TakeSign();
    in_.TakeSpaces();
    const std::optional<Quantity> quantity = TakeQuantity(in_, sign);
    if (!quantity) return RowState::kInvalidDatetime;
    if (quantity->fraction == 0 && in_.AtDigit(1)) {
      if (in_.Take(':')) return ReadClock(std::abs(quantity->whole), sign);
      if (in_.Take('-')) return ReadYearsAndMonths(*quantity, sign);
    }
    in_.TakeSpaces();
    if (!in_.AtLetter()) {
      given_ |= kBareNumber;
      return Check(!std::exchange(bare_, quantity));
    }
    const std::optional<TimeUnit> unit = FindUnit(in_.TakeLetters());
    if (!unit || *unit == TimeUnit::kQuarter || *unit > TimeUnit::kMillennium) {
      return RowState::kInvalidDatetime;
    }
    return Check(SettleBareNumber(*unit == TimeUnit::kHour) && Add(*quantity, *unit));
  }

  RowState ReadClock(int64_t first, int sign) {
    ClockFace clock{.hour = first, .minute = in_.TakeNumber().value};
    if (in_.Take(':')) {
      clock.second = in_.TakeNumber().value;
    } else if (in_.Peek() == '.') {
      clock = {.minute = clock.hour, .second = clock.minute};
    }
    if (in_.Take('.')) clock.micros = in_.TakeMicros();
    if (clock.minute >= 60 || clock.second > 60) return RowState::kDatetimeOverflow;
    sum_.Add({sign * std::exchange(clock.hour, 0)}, TimeUnit::kHour);
    sum_.Add({sign * clock.total()}, TimeUnit::kMicrosecond);
    return Check(SettleBareNumber(true) && Claim(kAllOfClock));
  }

  RowState ReadYearsAndMonths(Quantity years, int sign) {
    const int64_t months = in_.TakeNumber().value;
    if (months >= 12) return RowState::kDatetimeOverflow;
    sum_.Add(years, TimeUnit::kYear);
    return Check(!bare_ && in_.Peek() != '-' && Add({sign * months}, TimeUnit::kMonth));
  }

  Scanner in_;
  Sum sum_;
  uint32_t given_ = 0;
  std::optional<Quantity> bare_;
};

}  // namespace

RowResult<Interval> ParseInterval(Text text) {
  Scanner in(text);
  return in.Take('P') ? ParseIso8601(in) : TermReader(text).Read();
}

RowResult<Interval> IntervalOf(__int128 months, __int128 days, __int128 micros) {
  const Interval interval{static_cast<int64_t>(micros), static_cast<int32_t>(days),
                          static_cast<int32_t>(months)};
  if (interval.micros != micros || interval.days != days || interval.months != months) {
    return RowState::kDatetimeOverflow;
  }
  return interval;
}

void AppendText(Interval interval, std::string& out) {
  const auto to = std::back_inserter(out);
  const size_t start = out.size();
  bool after_negative = false;
  // A positive part shows its sign only after a negative one.
  const auto begin_part = [&](int64_t value) {
    if (out.size() > start) out += ' ';
    if (value < 0 || after_negative) out += value < 0 ? '-' : '+';
    after_negative = value < 0;
  };
  const auto append_part = [&](int64_t value, Text unit) {
    if (value == 0) return;
    begin_part(value);
    fmt::format_to(to, "{} {}{}", std::abs(value), unit, value == 1 ? "" : "s");
  };
  append_part(interval.months / 12, "year");
  append_part(interval.months % 12, "mon");
  append_part(interval.days, "day");
  if (interval.micros == 0 && out.size() > start) return;

  const ClockFace clock = ClockFace::Of(interval.micros);
  begin_part(interval.micros);
  fmt::format_to(to, "{:02}:{:02}:{:02}", std::abs(clock.hour), std::abs(clock.minute),
                 std::abs(clock.second));
  if (clock.micros == 0) return;
  fmt::format_to(to, ".{:06}", std::abs(clock.micros));
  while (out.back() == '0') out.pop_back();
}

void AppendJson(Interval interval, std::string& out) {
  out += '"';
  AppendText(interval, out);
  out += '"';
}

void AppendIdentity(Interval interval, std::string& out) {
  const __int128 total = TotalMicros(interval);
  out.append(reinterpret_cast<const char*>(&total), sizeof total);
}

}  // namespace weir
