// The smallest parts of a regular expression: characters, escapes, counts and brackets.
#pragma once

#include <optional>

#include "core/types/patterns/regex_syntax.h"

namespace weir {

// Consumes a pattern from left to right. Throws an InvalidRegex at whatever is malformed.
class RegexReader {
 public:
  explicit RegexReader(Text pattern) : rest_(pattern) {}

  Text rest() const { return rest_; }
  bool done() const { return rest_.empty(); }
  bool At(Text prefix) const { return rest_.starts_with(prefix); }
  bool Take(Text prefix) {
    const bool found = At(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }
  char32_t Next();
  // What comes before `closer`, which is consumed too.
  Text Until(Text closer);

  // A number in {m,n}.
  int ReadCount();
  // A character, plain or escaped; or nothing, having added a class such as \d to `set`.
  std::optional<char32_t> ReadMember(RegexNode& set);
  // What follows a [, up to its ].
  void ReadBrackets(RegexNode& set);

  // Whether \12 is a back-reference or a character depends on how many groups came before it.
  void CountCapture() { ++captures_; }

 private:
  char32_t ReadNumber(int base, size_t least_digits, size_t most_digits);
  char32_t ReadOctal();
  std::optional<char32_t> ReadBracketMember(RegexNode& set);

  Text rest_;
  size_t captures_ = 0;
};

}  // namespace weir
