// Builds a function's result from pieces, and never holds more than the limit on a value's size.
#pragma once

#include <initializer_list>
#include <string>

#include "core/types/text.h"

namespace weir {

class TextBuilder {
 public:
  void Append(Text piece) { Repeat(piece, 1); }
  void Repeat(Text piece, size_t times) {
    too_large_ |= piece.size() * times > kMaxValueBytes - text_.size();
    if (too_large_ || piece.empty()) return;
    for (size_t i = 0; i < times; ++i) text_ += piece;
  }

  bool too_large() const { return too_large_; }
  RowResult<Text> Finish(Arena& arena) const {
    return too_large_ ? RowState::kValueTooLarge : KeepText(text_, arena);
  }

 private:
  std::string text_;
  bool too_large_ = false;
};

// The same for pieces that are all at hand, with one copy.
inline RowResult<Text> Join(std::initializer_list<Text> pieces, Arena& arena) {
  size_t size = 0;
  for (const Text piece : pieces) size += piece.size();
  if (size > kMaxValueBytes) return RowState::kValueTooLarge;
  char* const start = arena.Allocate<char>(size);
  char* end = start;
  for (const Text piece : pieces) end += piece.copy(end, piece.size());
  return Text(start, end);
}

}  // namespace weir
