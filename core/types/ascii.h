// ASCII character classes, which is all that the syntax of literals knows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "core/types/scalars.h"

namespace weir {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char LowerAscii(char c) { return static_cast<char>(c >= 'A' && c <= 'Z' ? c + 32 : c); }

// Negative if `c` is not a hexadecimal digit.
constexpr int HexValue(char c) {
  if (IsDigit(c)) return c - '0';
  const char lower = LowerAscii(c);
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

constexpr Text TrimSpace(Text text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

// Removes a leading + or -, and returns whether it was a minus.
constexpr bool TakeSign(Text& text) {
  const bool minus = text.starts_with('-');
  if (minus || text.starts_with('+')) text.remove_prefix(1);
  return minus;
}

constexpr bool EqualsIgnoringCase(Text text, Text lower) {
  return std::ranges::equal(text, lower, {}, LowerAscii);
}

// The top bit of each byte of a word.
inline constexpr uint64_t kHighBits = 0x8080808080808080;

inline bool IsAscii(Text text) {
  uint64_t seen = 0;
  size_t i = 0;
  for (uint64_t word = 0; i + sizeof word <= text.size(); i += sizeof word) {
    std::memcpy(&word, text.data() + i, sizeof word);
    seen |= word;
  }
  for (; i < text.size(); ++i) seen |= static_cast<uint8_t>(text[i]);
  return (seen & kHighBits) == 0;
}

}  // namespace weir
