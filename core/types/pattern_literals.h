// Pieces of text that a pattern cannot match without, so that one scan for many pieces can rule out
// most patterns.
#pragma once

#include <string>
#include <vector>

#include "core/arena.h"
#include "core/types/regex.h"
#include "core/types/scalars.h"

namespace weir {

// Maps each code point on its own, so if a contains b then FoldCase(a) contains FoldCase(b). Texts
// that are equal under lower(), ILIKE or a case-insensitive regular expression fold alike. The
// result is always in the arena.
Text FoldCase(Text text, Arena& arena);

// Every text that the pattern matches, by LIKE or ILIKE, contains ALL of these once folded. Empty
// if the pattern has no literal or is invalid.
std::vector<std::string> LikeLiterals(Text pattern);

// Every text in which `regex` finds a match, heeding case or not, contains AT LEAST ONE of these
// once folded. Empty if nothing can be promised.
std::vector<std::string> RegexLiterals(const Regex& regex);

}  // namespace weir
