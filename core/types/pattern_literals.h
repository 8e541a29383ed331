// Pieces of text that a pattern cannot match without, so that one scan for many pieces can rule out
// most patterns. The pieces are folded by FoldCase, as the text to scan must be.
#pragma once

#include <string>
#include <vector>

#include "core/types/regex.h"
#include "core/types/scalars.h"
#include "core/types/unicode.h"  // IWYU pragma: export

namespace weir {

// Every text that the pattern matches, by LIKE or ILIKE, contains ALL of these once folded. Empty
// if the pattern has no literal or is invalid.
std::vector<std::string> LikeLiterals(Text pattern);

// Every text in which `regex` finds a match, heeding case or not, contains AT LEAST ONE of these
// once folded. Empty if nothing can be promised.
std::vector<std::string> RegexLiterals(const Regex& regex);

}  // namespace weir
