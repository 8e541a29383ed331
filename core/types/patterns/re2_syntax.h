// Writes a regular expression's tree in RE2's syntax.
#pragma once

#include <string>

#include "core/types/patterns/regex_syntax.h"

namespace weir {

// Classes such as \w hold only ASCII unless `wide_classes`, since in full they take a hundred times
// the time and memory to compile. A tree with word edges must be run on FrameCharacters(text).
// Throws an InvalidRegex if the result would be too large.
std::string ToRe2Syntax(const RegexTree& tree, bool wide_classes);

// RE2's one word edge, \b, knows neither Unicode nor which side the word is on. So each character c
// becomes: m, NUL, c, m. The mark m is a letter if c is part of a word and else a newline, which
// lets \b, ^ and $ say the rest. The NUL, which no text holds, keeps a match in step.
std::string FrameCharacters(Text text);
inline constexpr size_t kFrameBytes = 3;

constexpr bool IsBetweenFrames(Text framed, size_t offset) {
  return offset == framed.size() || framed.substr(offset + 1).starts_with('\0');
}

}  // namespace weir
