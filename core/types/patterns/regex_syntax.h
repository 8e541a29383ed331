// Reads PostgreSQL's regular expressions ("advanced" ones) into trees.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/types/scalars.h"
#include "core/types/unicode.h"

namespace weir {

struct RegexFlags {
  // Applies one of PostgreSQL's flag letters. False if it is unknown or not supported.
  bool Set(char letter);
  bool operator==(const RegexFlags&) const = default;

  bool ignore_case = false;
  bool stop_at_newline = false;    // . and [^x] do not match one.
  bool anchor_at_newline = false;  // ^ and $ match next to one.
  bool expanded = false;           // White space and # comments are ignored.
  bool literal = false;
};

struct CharacterRange {
  char32_t first = 0;
  char32_t last = 0;
};

struct RegexNode {
  enum class Kind : uint8_t {
    kSet,          // One character that is in `ranges` or `classes`, or if `negated` is not.
    kSequence,     // Each of `children` in turn.
    kAlternation,  // Any of `children`.
    kRepetition,   // The one child, from `least` to `most` times.
    kCapture,      // The one child.
    kTextStart,
    kTextEnd,
    kLineStart,
    kLineEnd,
    kWordStart,
    kWordEnd,
    kWordEdge,
    kNotWordEdge,
  };
  // Which of the matches that start at one place is wanted.
  enum class Preference : uint8_t { kNone, kLongest, kShortest };
  struct Class {
    CharacterClass name = CharacterClass::kWord;
    bool negated = false;
  };
  static constexpr int kUnbounded = -1;

  Kind kind = Kind::kSequence;
  Preference preference = Preference::kNone;
  bool negated = false;
  int least = 0;
  int most = 0;
  std::vector<CharacterRange> ranges;
  std::vector<Class> classes;
  std::vector<RegexNode> children;
};

struct RegexTree {
  RegexNode root;
  bool ignore_case = false;  // The other flags are already part of the nodes.
  bool has_classes = false;
  bool has_word_edges = false;
};

// Throws an InvalidRegex.
RegexTree ParseRegex(Text pattern, RegexFlags flags);

Error InvalidRegex(const std::string& reason);

}  // namespace weir
