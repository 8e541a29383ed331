#include "ingest/columns/shapes.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <limits>

#include "core/types/datetime.h"
#include "core/types/number.h"
#include "core/types/numeric.h"
#include "ingest/bytes.h"

namespace weir {
namespace {

constexpr size_t kSafeDoubleDigits = std::numeric_limits<double>::digits10;

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Those of the mantissa, without zeros at either end.
std::string SignificantDigits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return !IsDigit(c); });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

// Programs print doubles with the fewest digits that identify them, or with a fixed number.
bool IsPrintedDouble(std::string_view number, bool has_exponent) {
  const RowResult<double> value = ParseFloat64(number);
  if (!value) return false;
  const std::string digits = SignificantDigits(number);
  if (digits.size() <= kSafeDoubleDigits) return true;
  if (digits.size() > std::numeric_limits<double>::max_digits10 && !has_exponent) return false;
  return digits == SignificantDigits(fmt::format("{}", *value)) ||
         digits == SignificantDigits(fmt::format("{:.{}e}", *value, digits.size() - 1));
}

NumberWidth WidthOfLong(std::string_view number, bool is_integer, bool has_exponent) {
  if (is_integer && ParseInt64(number)) {
    return IsPrintedDouble(number, false) ? NumberWidth::kSmallInteger : NumberWidth::kInt64;
  }
  if (!is_integer && IsPrintedDouble(number, has_exponent)) return NumberWidth::kFloat64;
  const RowResult<Numeric> exact = ParseNumeric(number);
  const bool fits =
      exact && Signum(*exact) != 0 && SignificantDigits(number).size() <= kNumericDigits;
  return fits ? NumberWidth::kNumeric : NumberWidth::kText;
}

}  // namespace

std::optional<NumberShape> ShapeOfNumber(std::string_view text) {
  constexpr size_t kShortestTelephone = 8;
  std::string_view rest = text;
  const bool has_plus = Take(rest, "+");
  if (!has_plus) Take(rest, "-");
  const std::string_view whole = TakeDigits(rest);
  const bool has_point = Take(rest, ".");
  const size_t digits = whole.size() + TakeDigits(rest).size();
  const bool has_exponent = Take(rest, "e") || Take(rest, "E");
  if (has_exponent) {
    if (!Take(rest, "+")) Take(rest, "-");
    if (TakeDigits(rest).empty()) return std::nullopt;
  }
  if (digits == 0 || !rest.empty()) return std::nullopt;

  const bool is_integer = !has_point && !has_exponent;
  NumberShape shape{is_integer ? NumberWidth::kSmallInteger : NumberWidth::kFloat64};
  if (digits > kSafeDoubleDigits || has_exponent) {
    shape.width = WidthOfLong(text, is_integer, has_exponent);
  }
  shape.is_code = (whole.size() > 1 && whole.front() == '0') ||
                  (has_plus && is_integer && digits >= kShortestTelephone);
  return shape;
}

std::optional<std::string> Ungroup(std::string_view text, char decimal_mark) {
  const std::array<std::string_view, 5> separators = {decimal_mark == '.' ? "," : ".", " ", "'",
                                                      "\u00A0", "\u202F"};
  text = TrimSpace(text);
  std::string plain;
  if (Take(text, "-") || Take(text, "\u2212")) plain += '-';
  const std::string_view head = TakeDigits(text);
  if (head.empty()) return std::nullopt;
  plain += head;
  const auto separator =
      std::ranges::find_if(separators, [&](auto each) { return text.starts_with(each); });
  while (separator != separators.end() && Take(text, *separator)) {
    const std::string_view group = TakeDigits(text);
    if (head.size() > 3 || head.front() == '0' || group.size() != 3) return std::nullopt;
    plain += group;
  }
  if (Take(text, {&decimal_mark, 1})) {
    plain += '.';
  } else if (text.starts_with('.')) {
    return std::nullopt;
  }
  plain += text;
  return ShapeOfNumber(plain) ? std::optional(plain) : std::nullopt;
}

bool HasShapeOfAmount(std::string_view text) {
  constexpr size_t kLongest = 40;
  if (text.size() > kLongest) return false;
  static const RE2 kAmount(R"(-?\(?\p{Sc}? ?-?\p{Nd}+(,\p{Nd}{2,3}|\.\p{Nd}{3})*([.,．]\p{Nd}*)?)"
                           R"((\)|-| ?[%\p{Sc}]| [\pL°/]{1,4})?)");
  const bool starts_with_letter = !text.empty() && text.front() >= 'A' && text.front() <= 'z';
  return !starts_with_letter && RE2::FullMatch({text.data(), text.size()}, kAmount);
}

bool HasShapeOfDate(std::string_view text) {
  if (HasCommaAfterSeconds(text)) text = text.substr(0, kSecondsEnd);
  constexpr size_t kShortest = 6;
  constexpr size_t kLongest = 80;
  if (text.size() < kShortest || text.size() > kLongest || ShapeOfNumber(text)) return false;
  const auto year = std::ranges::search_n(text, 4, true, {}, IsDigit);
  const auto is_telling = [](char c) { return c == '/' || c == ':' || c >= 'A'; };
  if (year.empty() && std::ranges::none_of(text, is_telling)) return false;
  if (std::ranges::none_of(text, IsDigit)) return false;
  const DateOrders orders = AllowedOrders(text);
  return orders.day_first || orders.month_first;
}

bool IsNullMarker(std::string_view text) {
  static constexpr std::array<std::string_view, 10> kMarkers = {
      "", "na", "n/a", "#n/a", "<na>", "null", "none", "nil", "\\n", "-"};
  text = TrimSpace(text);
  return std::ranges::any_of(kMarkers,
                             [&](Text marker) { return EqualsIgnoringCase(text, marker); });
}

}  // namespace weir
