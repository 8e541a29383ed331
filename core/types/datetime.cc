#include "core/types/datetime.h"

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <optional>

#include "core/types/scanner.h"
#include "core/types/time/calendar.h"
#include "core/types/time/free_form.h"

namespace weir {
namespace {

// Eight characters of a fixed shape, checked and converted at once.
class Digits8 {
 public:
  // `shape` has a 0 wherever a digit must be, and a ? where anything may be.
  Digits8(const char* text, const char (&shape)[9]) {
    static_assert(std::endian::native == std::endian::little);
    uint64_t word = 0;
    uint64_t expected = 0;
    uint64_t checked = 0;
    uint64_t headroom = 0;  // Takes a byte that is too great up to its top bit.
    std::memcpy(&word, text, sizeof word);
    std::memcpy(&expected, shape, sizeof expected);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      const char wanted = shape[i];
      headroom |= uint64_t{wanted == '0' ? 0x76U : 0x7FU} << (8 * i);
      checked |= uint64_t{wanted == '?' ? 0U : 0xFFU} << (8 * i);
    }
    word = (word ^ expected) & checked;
    valid_ = ((word | (word + headroom)) & 0x8080'8080'8080'8080) == 0;
    pairs_ = (word * 10) + (word >> 8);
  }

  bool valid() const { return valid_; }
  // The number that the two digits at `position` spell.
  int64_t Pair(int position) const { return static_cast<uint8_t>(pairs_ >> (8 * position)); }

 private:
  uint64_t pairs_;
  bool valid_;
};

constexpr size_t kDateBytes = 10;
constexpr size_t kDateAndTimeBytes = 19;

// The readers below take the shapes of RFC 3339, in which nearly all data comes. When one finds
// nothing, that means only that the general reader must look at the text.

std::optional<int64_t> ReadIsoDays(const char* text) {
  const Digits8 head(text, "0000-00-");
  const Digits8 tail(text + 2, "00-00-00");
  const CivilDate date{(head.Pair(0) * 100) + head.Pair(2), tail.Pair(3), tail.Pair(6)};
  if (!head.valid() || !tail.valid() || date.year == 0 || !IsValid(date)) return std::nullopt;
  return DaysOf(date);
}

// `zone` is the end of a text that has a time before it, so the bytes there may be read too.
std::optional<int64_t> ReadIsoOffset(Text zone) {
  if (zone.empty() || zone == "Z" || zone == "+00" || zone == " UTC") return 0;
  if (zone.size() != 6 || (zone[0] != '+' && zone[0] != '-')) return std::nullopt;
  const Digits8 digits(zone.data() - 2, "???00:00");
  const ClockFace offset{digits.Pair(3), digits.Pair(6)};
  if (!digits.valid() || offset.hour > kMaxOffsetHours || offset.minute >= 60) return std::nullopt;
  return zone[0] == '+' ? offset.total() : -offset.total();
}

template <AnyTimestamp T>
std::optional<T> ReadIsoTimestamp(Text text) {
  if (text.size() < kDateAndTimeBytes) return std::nullopt;
  const std::optional<int64_t> days = ReadIsoDays(text.data());
  const Digits8 time(text.data() + kDateBytes + 1, "00:00:00");
  ClockFace clock{time.Pair(0), time.Pair(3), time.Pair(6)};
  if (!days || !time.valid() || (text[kDateBytes] != 'T' && text[kDateBytes] != ' ') ||
      clock.hour >= 24 || clock.minute >= 60 || clock.second >= 60) {
    return std::nullopt;
  }
  Scanner in(text.substr(kDateAndTimeBytes));
  if (in.Take('.')) clock.micros = in.TakeMicros();
  const std::optional<int64_t> offset = ReadIsoOffset(in.rest());
  if (!offset) return std::nullopt;
  return T{(*days * kMicrosPerDay) + clock.total() - (std::is_same_v<T, Timestamp> ? 0 : *offset)};
}

template <typename T>
[[gnu::noinline]] RowResult<T> ParseAnySpelling(Text text, DateOrder order) {
  return Resolve<T>(ReadFreeForm(text, order));
}

template <typename T>
[[gnu::flatten]] RowResult<T> Parse(Text text, DateOrder order) {
  if constexpr (AnyTimestamp<T>) {
    if (const std::optional<T> time = ReadIsoTimestamp<T>(text)) return *time;
  }
  if (text.size() == kDateBytes) {
    if (const std::optional<int64_t> days = ReadIsoDays(text.data())) {
      return Resolve<T>(WrittenTime{*days});
    }
  }
  return ParseAnySpelling<T>(text, order);
}

template <AnyTimestamp T>
RowResult<T> Round(T time, Type type) {
  static constexpr int64_t kSteps[] = {1'000'000, 100'000, 10'000, 1000, 100, 10};
  if (type.modifier < 0 || type.modifier >= std::ssize(kSteps) || !IsFinite(time)) return time;
  const int64_t step = kSteps[type.modifier];
  const int64_t half = time.micros >= kPostgresEpoch ? step / 2 : (step / 2) - 1;
  return FromMicros<T>(FloorDivide(time.micros + half, step) * step);
}

// Spells a date and a time on the stack, so that the output grows only once.
class Speller {
 public:
  Text text() const { return {buffer_.data(), end_}; }

  void Put(char c) { *end_++ = c; }
  void Put(Text text) { end_ += text.copy(end_, text.size()); }

  void PutDate(int64_t days) {
    if (days == kInfiniteDays || days == kMinusInfiniteDays) return PutInfinity(days);
    const CivilDate date = CivilDateOf(days);
    PutDay(date);
    PutEra(date);
  }

  void PutTimestamp(int64_t micros, char separator, Text zone) {
    if (!IsFinite(Timestamp{micros})) return PutInfinity(micros);
    const CivilDate date = CivilDateOf(DayOf(micros));
    const uint64_t time = TimeOfDay(micros);
    const uint32_t seconds = time / kMicrosPerSecond;
    PutDay(date);
    Put(separator);
    PutPair(seconds / 3600);
    Put(':');
    PutPair(seconds / 60 % 60);
    Put(':');
    PutPair(seconds % 60);
    if (const uint32_t fraction = time % kMicrosPerSecond; fraction != 0) {
      Put('.');
      PutPair(fraction / 10'000);
      PutPair(fraction / 100 % 100);
      PutPair(fraction % 100);
      while (end_[-1] == '0') --end_;
    }
    Put(zone);
    PutEra(date);
  }

 private:
  void PutPair(uint32_t number) {
    static constexpr auto kPairs = [] {
      std::array<std::array<char, 2>, 100> pairs{};
      for (int i = 0; i < 100; ++i) {
        pairs[i] = {static_cast<char>('0' + (i / 10)), static_cast<char>('0' + (i % 10))};
      }
      return pairs;
    }();
    std::memcpy(end_, kPairs[number].data(), 2);
    end_ += 2;
  }
  void PutDay(const CivilDate& date) {
    const uint32_t year = YearOfEra(date.year);
    if (year >= 10'000) end_ = std::to_chars(end_, buffer_.end(), year / 10'000).ptr;
    PutPair(year / 100 % 100);
    PutPair(year % 100);
    Put('-');
    PutPair(date.month);
    Put('-');
    PutPair(date.day);
  }
  void PutEra(const CivilDate& date) {
    if (date.year <= 0) Put(" BC");
  }
  void PutInfinity(int64_t sign) { Put(sign > 0 ? "infinity" : "-infinity"); }

  std::array<char, 64> buffer_{};
  char* end_ = buffer_.data();
};

}  // namespace

RowResult<Date> ParseDate(Text text) { return Parse<Date>(text, DateOrder::kUnknown); }
RowResult<Timestamp> ParseTimestamp(Text text) {
  return Parse<Timestamp>(text, DateOrder::kUnknown);
}
RowResult<TimestampTz> ParseTimestampTz(Text text) {
  return Parse<TimestampTz>(text, DateOrder::kUnknown);
}
RowResult<Date> ParseDate(Text text, DateOrder order) { return Parse<Date>(text, order); }
RowResult<Timestamp> ParseTimestamp(Text text, DateOrder order) {
  return Parse<Timestamp>(text, order);
}
RowResult<TimestampTz> ParseTimestampTz(Text text, DateOrder order) {
  return Parse<TimestampTz>(text, order);
}

DateOrders AllowedOrders(Text text) {
  return {.day_first = static_cast<bool>(ParseDate(text, DateOrder::kDayFirst)),
          .month_first = static_cast<bool>(ParseDate(text, DateOrder::kMonthFirst))};
}

RowResult<Timestamp> ApplyModifier(Timestamp time, Type type) { return Round(time, type); }
RowResult<TimestampTz> ApplyModifier(TimestampTz time, Type type) { return Round(time, type); }

void AppendText(Date date, std::string& out) {
  Speller speller;
  speller.PutDate(date.days);
  out += speller.text();
}
void AppendText(Timestamp time, std::string& out) { AppendTimestamp(time.micros, ' ', "", out); }
void AppendText(TimestampTz time, std::string& out) {
  AppendTimestamp(time.micros, ' ', "+00", out);
}

void AppendJson(Date date, std::string& out) {
  out += '"';
  AppendText(date, out);
  out += '"';
}
void AppendJson(Timestamp time, std::string& out) { AppendJson(TimestampTz{time.micros}, out); }
[[gnu::flatten]] void AppendJson(TimestampTz time, std::string& out) {
  Speller speller;
  speller.Put('"');
  speller.PutTimestamp(time.micros, 'T', "Z");
  speller.Put('"');
  out += speller.text();
}

[[gnu::flatten]] void AppendTimestamp(int64_t micros, char separator, Text zone, std::string& out) {
  Speller speller;
  speller.PutTimestamp(micros, separator, zone);
  out += speller.text();
}

}  // namespace weir
