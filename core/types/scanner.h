// Reads the pieces that times, intervals and JSON numbers are spelled with, from left to right.
#pragma once

#include <absl/strings/ascii.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "core/types/datetime.h"

namespace weir {

class Scanner {
 public:
  struct Number {
    int64_t value = 0;  // Stops growing at the greatest int64_t.
    size_t digits = 0;
  };

  explicit Scanner(Text text) : rest_(text) {}

  Text rest() const { return rest_; }
  bool done() const { return rest_.empty(); }
  // NUL past the end.
  char Peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  bool AtDigit(size_t ahead = 0) const { return Peek(ahead) >= '0' && Peek(ahead) <= '9'; }
  bool AtLetter() const { return absl::ascii_isalpha(Peek()); }
  bool AtSign() const { return Peek() == '+' || Peek() == '-'; }

  void Skip(size_t bytes) { rest_.remove_prefix(std::min(bytes, rest_.size())); }
  bool Take(char expected) {
    if (done() || rest_[0] != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }
  template <typename Predicate>
  Text TakeWhile(Predicate holds) {
    const Text taken = rest_.substr(0, std::ranges::find_if_not(rest_, holds) - rest_.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }
  Text TakeSpaces() { return TakeWhile(absl::ascii_isspace); }
  Text TakeLetters() { return TakeWhile(absl::ascii_isalpha); }
  // -1 after a minus sign; otherwise 1.
  int TakeSign() { return !Take('+') && Take('-') ? -1 : 1; }

  // There may be no digits.
  Number TakeNumber(size_t max_digits = Text::npos) {
    Number number;
    for (; number.digits < max_digits && AtDigit(); ++number.digits, Skip(1)) {
      if (__builtin_mul_overflow(number.value, 10, &number.value) ||
          __builtin_add_overflow(number.value, Peek() - '0', &number.value)) {
        number.value = std::numeric_limits<int64_t>::max();
      }
    }
    return number;
  }

  // The digits after a decimal point.
  double TakeFraction() {
    static constexpr double kPowers[] = {1,   1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,
                                         1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    const Number number = TakeNumber(std::size(kPowers) - 1);
    while (AtDigit()) Skip(1);
    return static_cast<double>(number.value) / kPowers[number.digits];
  }
  // The same as a part of a second.
  int64_t TakeMicros() {
    static constexpr int64_t kScales[] = {0, 100'000, 10'000, 1000, 100, 10, 1};
    int64_t micros = 0;
    size_t digits = 0;
    for (; digits < 6 && AtDigit(digits); ++digits) micros = (micros * 10) + (Peek(digits) - '0');
    // Rounding in floating point breaks ties as PostgreSQL does.
    if (AtDigit(digits)) return static_cast<int64_t>(std::rint(TakeFraction() * 1e6));
    rest_.remove_prefix(digits);
    return micros * kScales[digits];
  }

  // Ignores case.
  bool TakeWord(Text word);
  // The position of the name that comes next, cut to `length` letters.
  std::optional<int64_t> TakeName(std::span<const Text> names, size_t length = Text::npos);
  // The same, whole or cut to three letters.
  std::optional<int64_t> TakeNameOrAbbreviation(std::span<const Text> names);
  // +1, +01, +0100, +01:00 or +01:00:00, as microseconds east of Greenwich.
  RowResult<int64_t> TakeOffset();
  // A word that may name a zone: UTC, Europe/Paris, Etc/GMT-1.
  Text TakeZoneName();

 private:
  Text rest_;
};

}  // namespace weir
