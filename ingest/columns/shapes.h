// What a piece of text looks like, before anyone has said what type it is.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weir {

// The narrowest type that keeps every digit of a number. Later ones hold the earlier.
enum class NumberWidth : uint8_t { kSmallInteger, kInt64, kFloat64, kNumeric, kText };

struct NumberShape {
  NumberWidth width = NumberWidth::kSmallInteger;  // A small integer is exact as a double, too.
  // Written as a postcode or a telephone number is: 007, +4930123456.
  bool is_code = false;
};

// Empty unless it is digits, with at most a sign, a point and an exponent.
std::optional<NumberShape> ShapeOfNumber(std::string_view text);

// Rewrites "1.234,5" as "1234.5", given its decimal mark. Digits may be grouped in threes by the
// other mark, a space or an apostrophe. Empty if it is no such number.
std::optional<std::string> Ungroup(std::string_view text, char decimal_mark);

// Whether it is a number in some dress: $5, 12 kg, 7%, (3.50), 3.50- or full-width digits.
bool HasShapeOfAmount(std::string_view text);

// Whether it is a date, with or without a time, and not merely readable as one like 1.2.10.
bool HasShapeOfDate(std::string_view text);

// ISO 8601 allows 2024-01-31 10:00:00,250, and the logs of Python and Java are written so.
constexpr size_t kSecondsEnd = 19;
inline bool HasCommaAfterSeconds(std::string_view text) {
  return text.size() > kSecondsEnd + 1 && text[kSecondsEnd] == ',' &&
         text[kSecondsEnd - 3] == ':' && text[4] == '-' &&
         text.find_first_not_of("0123456789Z+-:", kSecondsEnd + 1) == std::string_view::npos;
}

// Whether it is empty or a usual way to say that a value is missing, such as NA.
bool IsNullMarker(std::string_view text);

}  // namespace weir
