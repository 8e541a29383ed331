#include "core/types/number.h"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <limits>

#include "core/types/ascii.h"

namespace weir {
namespace {

template <typename T>
RowResult<T> ParseAnyInteger(Text text) {
  text = TrimSpace(text);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::result_out_of_range) return RowState::kOverflow;
  if (error != std::errc() || end != text.end()) return RowState::kInvalidText;
  return value;
}

// Reads plain digits that are too few to overflow without the general parser's checks.
template <typename T>
RowResult<T> ParseInteger(Text text) {
  if (text.empty() || text.size() > std::numeric_limits<T>::digits10) [[unlikely]] {
    return ParseAnyInteger<T>(text);
  }
  uint64_t value = 0;
  for (const char c : text) {
    if (!IsDigit(c)) return ParseAnyInteger<T>(text);
    value = (value * 10) + (c - '0');
  }
  return static_cast<T>(value);
}

template <typename T>
RowResult<T> ParseFloat(Text text) {
  text = TrimSpace(text);
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end()) return RowState::kInvalidText;
  if (value == 0 || std::isinf(value)) [[unlikely]] {
    // Only a number that is out of range gives these from a significant digit.
    const auto exponent = std::ranges::find(text, 'e', LowerAscii);
    if (std::any_of(text.begin(), exponent, [](char c) { return c >= '1' && c <= '9'; })) {
      return RowState::kOverflow;
    }
  }
  return value;
}

template <typename T>
void AppendInteger(T value, std::string& out) {
  std::array<char, 20> buffer;
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr - buffer.data());
}

// Whether a number of 10 or more, in scientific notation, lies exactly between two values of T.
template <typename T>
bool IsMidpoint(Text scientific) {
  const size_t e = scientific.find('e');
  unsigned __int128 odd = 0;
  int exponent = *ParseInt32(scientific.substr(e + 1)) + 1;
  for (const char c : scientific.substr(0, e)) {
    if (!IsDigit(c)) continue;
    odd = (odd * 10) + (c - '0');
    --exponent;
  }
  // A midpoint is a power of two times an odd number that has one bit more than T holds.
  while (odd % 2 == 0) odd /= 2;
  for (; exponent > 0 && odd >> 64 == 0; --exponent) odd *= 5;
  return exponent == 0 && odd >> std::numeric_limits<T>::digits == 1;
}

template <typename T>
void AppendFloat(T value, T least_scientific, std::string& out) {
  if (!std::isfinite(value)) {
    if (value < 0) out += '-';
    out += std::isnan(value) ? "NaN" : "Infinity";
    return;
  }
  std::array<char, 32> buffer;
  const auto write = [&](auto... format) {
    return Text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format...).ptr);
  };
  const T size = std::abs(value);
  if (size == 0 || (size >= static_cast<T>(1e-4) && size < least_scientific)) {
    out += write(std::chars_format::fixed);
    return;
  }
  Text text = write(std::chars_format::scientific);
  // PostgreSQL never relies on how its reader breaks a tie: it writes 1e23 as 9.999999999999999e22.
  for (int precision = 1; size >= least_scientific && IsMidpoint<T>(text); ++precision) {
    const auto digits = std::ranges::count_if(text.substr(0, text.find('e')), IsDigit);
    precision = std::max(precision, static_cast<int>(digits));
    text = write(std::chars_format::scientific, precision);
  }
  out += text;
}

}  // namespace

RowResult<bool> ParseBool(Text text) {
  if (text == "true") return true;
  if (text == "false") return false;
  text = TrimSpace(text);
  const auto abbreviates = [text](Text word, size_t least = 1) {
    return text.size() >= least && EqualsIgnoringCase(text, word.substr(0, text.size()));
  };
  if (abbreviates("true") || abbreviates("yes") || abbreviates("on", 2) || text == "1") return true;
  if (abbreviates("false") || abbreviates("no") || abbreviates("off", 2) || text == "0") {
    return false;
  }
  return RowState::kInvalidText;
}

RowResult<int16_t> ParseInt16(Text text) { return ParseInteger<int16_t>(text); }
RowResult<int32_t> ParseInt32(Text text) { return ParseInteger<int32_t>(text); }
RowResult<int64_t> ParseInt64(Text text) { return ParseInteger<int64_t>(text); }
RowResult<float> ParseFloat32(Text text) { return ParseFloat<float>(text); }
RowResult<double> ParseFloat64(Text text) { return ParseFloat<double>(text); }

void AppendText(bool value, std::string& out) { out += value ? 't' : 'f'; }
void AppendText(int16_t value, std::string& out) { AppendInteger(value, out); }
void AppendText(int32_t value, std::string& out) { AppendInteger(value, out); }
void AppendText(int64_t value, std::string& out) { AppendInteger(value, out); }
void AppendText(float value, std::string& out) { AppendFloat(value, 1e6F, out); }
void AppendText(double value, std::string& out) { AppendFloat(value, 1e15, out); }

}  // namespace weir
