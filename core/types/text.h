// Text as a SQL type: the same operations as the other types have, and its limits.
#pragma once

#include <cstring>

#include "core/arena.h"
#include "core/limits.h"
#include "core/row_result.h"
#include "core/types/scalars.h"
#include "core/types/type.h"
#include "core/types/unicode.h"

namespace weir {

// By code point.
inline int Compare(Text a, Text b) { return a.compare(b); }

// Enforces varchar(n): spaces past the length are dropped, and anything else is kStringTooLong.
inline RowResult<Text> ApplyModifier(Text text, Type type) {
  if (type.modifier == Type::kNoModifier) return text;
  const Text kept = FirstCharacters(text, type.modifier);
  if (text.find_first_not_of(' ', kept.size()) != Text::npos) return RowState::kStringTooLong;
  return kept;
}

// Copies computed text to the arena, unless it is over the limit on a value's size.
inline RowResult<Text> KeepText(Text text, Arena& arena) {
  if (text.size() > kMaxValueBytes) return RowState::kValueTooLarge;
  return arena.Copy(text);
}

// The offset of the first `part` at or after `from`, or npos. Unlike Text::find, takes linear time.
inline size_t Find(Text text, Text part, size_t from = 0) {
  if (part.size() <= 4) return text.find(part, from);
  if (from > text.size() || part.size() > text.size() - from) return Text::npos;
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? Text::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace weir
