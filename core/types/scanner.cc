#include "core/types/scanner.h"

#include "core/types/time/calendar.h"

namespace weir {

bool Scanner::TakeWord(Text word) {
  if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, absl::ascii_tolower,
                          absl::ascii_tolower)) {
    return false;
  }
  Skip(word.size());
  return true;
}

std::optional<int64_t> Scanner::TakeName(std::span<const Text> names, size_t length) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (TakeWord(names[i].substr(0, length))) return i;
  }
  return std::nullopt;
}

std::optional<int64_t> Scanner::TakeNameOrAbbreviation(std::span<const Text> names) {
  const std::optional<int64_t> index = TakeName(names, 3);
  if (index) TakeWord(names[*index].substr(3));
  return index;
}

RowResult<int64_t> Scanner::TakeOffset() {
  if (!AtSign() || !AtDigit(1)) return RowState::kInvalidDatetime;
  const int sign = TakeSign();
  const Number first = TakeNumber();
  ClockFace offset{.hour = first.value};
  if (Take(':')) {
    offset.minute = TakeNumber().value;
    if (Take(':')) offset.second = TakeNumber().value;
  } else if (first.digits > 2) {
    offset = {.hour = first.value / 100, .minute = first.value % 100};
  }
  if (offset.hour > kMaxOffsetHours || offset.minute >= 60 || offset.second >= 60) {
    return RowState::kDatetimeOverflow;
  }
  return sign * offset.total();
}

Text Scanner::TakeZoneName() {
  return TakeWhile([](char c) {
    return absl::ascii_isalnum(c) || c == '/' || c == '_' || c == '+' || c == '-';
  });
}

}  // namespace weir
