// The part of numeric.h that reads and writes text.
#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <optional>

#include "core/types/ascii.h"
#include "core/types/number.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

// The usual spelling: perhaps a minus, then up to 18 digits with perhaps a point among them.
std::optional<Numeric> ParseShort(Text text) {
  const bool minus = TakeSign(text);
  if (text.empty() || text.size() > 18 || text == ".") return std::nullopt;
  int64_t digits = 0;
  size_t point = Text::npos;
  for (size_t i = 0; i < text.size(); ++i) {
    if (IsDigit(text[i])) {
      digits = (digits * 10) + (text[i] - '0');
    } else if (text[i] == '.' && point == Text::npos) {
      point = i;
    } else {
      return std::nullopt;
    }
  }
  const size_t scale = point == Text::npos ? 0 : text.size() - point - 1;
  return Numeric::Of(minus ? -digits : digits, static_cast<int32_t>(scale));
}

Text TakeDigits(Text& text) {
  const Text digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

// whole.fraction * 10^exponent, rounded once, to at most `max_scale` digits after the point.
RowResult<Numeric> FromDigits(Text whole, Text fraction, int64_t exponent, int64_t max_scale) {
  const int64_t count = std::ssize(whole) + std::ssize(fraction);
  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= count) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  int64_t scale = std::min(std::max<int64_t>(std::ssize(fraction) - exponent, 0), max_scale);
  int64_t first = 0;
  while (first < count && digit(first) == 0) ++first;
  if (first == count) return Numeric::Of(0, static_cast<int32_t>(std::max<int64_t>(scale, 0)));

  const int64_t point = std::ssize(whole) + exponent;
  if (point - first > kNumericDigits) return RowState::kOverflow;
  scale = std::min(scale, first + kNumericDigits - point);
  __int128 digits = 0;
  for (int64_t i = first; i < point + scale; ++i) digits = (digits * 10) + digit(i);
  if (digit(point + scale) >= 5) ++digits;
  if (digits == kPowersOfTen.back()) {
    if (scale-- == 0) return RowState::kOverflow;
    digits /= 10;
  }
  return Numeric::Of(digits, static_cast<int32_t>(scale));
}

RowResult<Numeric> ParseAnySpelling(Text text, int max_scale) {
  text = TrimSpace(text);
  if (EqualsIgnoringCase(text, "nan")) return kNumericNan;
  const bool minus = TakeSign(text);
  if (EqualsIgnoringCase(text, "inf") || EqualsIgnoringCase(text, "infinity")) {
    return minus ? kNumericMinusInfinity : kNumericInfinity;
  }
  const Text whole = TakeDigits(text);
  if (text.starts_with('.')) text.remove_prefix(1);
  const Text fraction = TakeDigits(text);
  if (whole.empty() && fraction.empty()) return RowState::kInvalidText;
  if (!text.empty() && LowerAscii(text[0]) != 'e') return RowState::kInvalidText;
  const RowResult<int32_t> exponent = text.empty() ? 0 : ParseInt32(text.substr(1));
  if (!exponent) return exponent.state();
  const RowResult<Numeric> size = FromDigits(whole, fraction, *exponent, max_scale);
  return size && minus ? Negate(*size) : size;
}

}  // namespace

RowResult<Numeric> ParseNumeric(Text text) { return ParseNumericAs(text, TypeId::kNumeric); }

RowResult<Numeric> ParseNumericAs(Text text, Type type) {
  const bool modified = type.modifier != Type::kNoModifier;
  if (const std::optional<Numeric> value = ParseShort(text)) {
    return modified ? ApplyModifier(*value, type) : *value;
  }
  const RowResult<Numeric> value =
      ParseAnySpelling(text, modified && type.scale >= 0 ? type.scale : kMaxNumericScale);
  return value ? ApplyModifier(*value, type) : value;
}

void AppendText(Numeric value, std::string& out) {
  if (Signum(value) < 0) out += '-';
  if (!IsFinite(value)) {
    out += IsNan(value) ? "NaN" : "Infinity";
    return;
  }
  std::array<char, kNumericDigits + 1> buffer;
  const __int128 size = Magnitude(value);
  const Text digits(buffer.data(), size >> 64 == 0
                                       ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"),
                                                        static_cast<uint64_t>(size))
                                       : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), size));
  const size_t scale = value.scale;
  if (digits.size() <= scale) {
    out.append("0.").append(scale - digits.size(), '0').append(digits);
    return;
  }
  out += digits.substr(0, digits.size() - scale);
  if (scale == 0) return;
  out += '.';
  out += digits.substr(digits.size() - scale);
}

double ToDouble(Numeric value) {
  // Both operands are exact as doubles, so the division rounds correctly.
  if (IsFinite(value) && value.scale <= 18 && Magnitude(value) >> 53 == 0) {
    return static_cast<double>(static_cast<int64_t>(value.digits())) /
           static_cast<double>(static_cast<int64_t>(kPowersOfTen[value.scale]));
  }
  std::string text;
  AppendText(value, text);
  double result = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

}  // namespace weir
