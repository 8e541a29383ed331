// JSON's numbers and literals. Both functions return the end of the token, or null if there is no
// valid one. What follows the token is for the caller to check.
#pragma once

#include "ingest/bytes.h"
#include "ingest/cell.h"

namespace weir {

inline const char* ScanJsonNumber(const char* at, const char* end) {
  const auto skip_digits = [end](const char* first) -> const char* {
    const char* stop =
        FindFirst(first, end, [](Lanes lanes) { return (lanes < '0') | (lanes > '9'); });
    return stop > first ? stop : nullptr;
  };
  const char* first = at + (*at == '-' ? 1 : 0);
  at = skip_digits(first);
  if (at == nullptr || (*first == '0' && at > first + 1)) return nullptr;
  if (at < end && *at == '.') at = skip_digits(at + 1);
  if (at != nullptr && at < end && (*at == 'e' || *at == 'E')) {
    at = skip_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1));
  }
  return at;
}

inline const char* ScanUnquotedJson(const char* at, const char* end, Cell& cell) {
  if (*at <= '9') {
    const char* stop = ScanJsonNumber(at, end);
    if (stop != nullptr) cell = {Cell::Kind::kNumber, {at, stop}};
    return stop;
  }
  const std::string_view literal = *at == 'n' ? "null" : *at == 't' ? "true" : "false";
  if (!std::string_view(at, end).starts_with(literal)) return nullptr;
  cell = *at == 'n' ? Cell() : Cell(Cell::Kind::kBool, {at, literal.size()});
  return at + literal.size();
}

}  // namespace weir
