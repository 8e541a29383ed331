// Steps into a jsonb array. A negative index counts from the end.
#pragma once

#include <cstdint>
#include <optional>

#include "core/types/jsonb.h"
#include "core/types/scanner.h"

namespace weir {

// The index that a step of a path spells, if it is a 32-bit integer.
inline std::optional<int32_t> IndexOfStep(Text step) {
  Scanner in(step);
  in.TakeSpaces();
  const int sign = in.TakeSign();
  const Scanner::Number number = in.TakeNumber();
  const int64_t index = sign * number.value;
  if (number.digits == 0 || !in.done() || index != static_cast<int32_t>(index)) return std::nullopt;
  return index;
}

// The position that an index stands for, which may lie before the first item or after the last.
inline int64_t PositionOf(int32_t index, const JsonItems& items) {
  return index < 0 ? index + int64_t{items.size()} : index;
}

}  // namespace weir
