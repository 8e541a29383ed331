// JSON's numbers and literals. The functions return the end of the token, or null if there is no
// valid one. What follows the token is for the caller to check.
#pragma once

#include "ingest/bytes.h"
#include "ingest/cell.h"

namespace weir {

inline const char* ScanDigits(const char* first, const char* end) {
  const char* stop = FindFirst(first, end, [](Lanes c) { return (c < '0') | (c > '9'); });
  return stop > first ? stop : nullptr;
}

[[gnu::always_inline]] inline const char* ScanJsonNumber(const char* first, const char* end) {
  if (*first == '-') [[unlikely]] {
    if (++first == end) return nullptr;
  }
  const char* at = ScanDigits(first, end);
  if (at == nullptr || (*first == '0' && at > first + 1)) return nullptr;
  if (at < end && *at == '.') at = ScanDigits(at + 1, end);
  if (at != nullptr && at < end && (*at == 'e' || *at == 'E')) [[unlikely]] {
    at = ScanDigits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1), end);
  }
  return at;
}

[[gnu::always_inline]] inline const char* ScanUnquotedJson(const char* at, const char* end,
                                                           Cell& cell) {
  if (*at <= '9') {
    const char* stop = ScanJsonNumber(at, end);
    if (stop != nullptr) cell = {Cell::Kind::kNumber, {at, stop}};
    return stop;
  }
  const auto literal = [&](std::string_view word, Cell meaning) -> const char* {
    cell = meaning;
    return std::string_view(at, end).starts_with(word) ? at + word.size() : nullptr;
  };
  if (*at == 'n') return literal("null", {});
  if (*at == 't') return literal("true", {Cell::Kind::kBool, {at, 4}});
  return literal("false", {Cell::Kind::kBool, {at, 5}});
}

}  // namespace weir
