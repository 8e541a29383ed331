#include "core/types/patterns/like.h"

#include <algorithm>

#include "core/types/text.h"

namespace weir {
namespace {

enum class Outcome : uint8_t { kMatch, kMismatch, kEndOfText, kDanglingEscape };

// Matches the pattern up to its next % with the start of the text, and removes both.
Outcome TakePiece(Text& text, Text& pattern) {
  for (; !pattern.empty() && pattern[0] != '%'; pattern.remove_prefix(1)) {
    if (text.empty()) return Outcome::kEndOfText;
    if (pattern[0] == '_') {
      TakeCharacter(text);
      continue;
    }
    if (pattern[0] == '\\') pattern.remove_prefix(1);
    if (pattern.empty()) return Outcome::kDanglingEscape;
    if (pattern[0] != text[0]) return Outcome::kMismatch;
    text.remove_prefix(1);
  }
  return Outcome::kMatch;
}

// The same at the first place where the piece fits, which leaves the most for later pieces. The
// pattern's last piece fits only at the end.
Outcome SeekPiece(Text& text, Text& pattern) {
  const Text plain(pattern.begin(), std::ranges::find_if(pattern, IsLikeSyntax));
  if (plain.size() == pattern.size()) {
    const bool fits = text.ends_with(plain);
    text = pattern = {};
    return fits ? Outcome::kMatch : Outcome::kMismatch;
  }
  for (size_t at = Find(text, plain); at != Text::npos; at = Find(text, plain, at + 1)) {
    if (at < text.size() && IsContinuationByte(text[at])) continue;
    Text text_left = text.substr(at + plain.size());
    Text pattern_left = pattern.substr(plain.size());
    const Outcome outcome = TakePiece(text_left, pattern_left);
    if (outcome == Outcome::kMismatch) continue;
    if (outcome == Outcome::kMatch && pattern_left.empty() && !text_left.empty()) continue;
    text = text_left;
    pattern = pattern_left;
    return outcome;
  }
  return Outcome::kMismatch;
}

}  // namespace

RowResult<bool> Like(Text text, Text pattern) {
  Outcome outcome = TakePiece(text, pattern);
  while (outcome == Outcome::kMatch && !pattern.empty()) {
    pattern.remove_prefix(1);
    if (pattern.empty()) return true;
    outcome = SeekPiece(text, pattern);
  }
  if (outcome == Outcome::kDanglingEscape) return RowState::kInvalidEscape;
  return outcome == Outcome::kMatch && text.empty();
}

RowResult<bool> LikeIgnoringCase(Text text, Text pattern) {
  thread_local Arena scratch;
  scratch.Reset();
  return Like(ToLower(text, scratch), ToLower(pattern, scratch));
}

}  // namespace weir
