// The body of a function, where it is written as a string.
#pragma once

#include <string_view>

#include "queries/parse/tokens.h"

namespace weir {

std::string_view WithoutFinalSemicolons(std::string_view body);

// Where bytes of the value of the string at `token` are written in the statement. That is the whole
// string if it has escapes other than doubled quotes.
Place PlaceInString(Place inner, const Tokens& tokens, TokenIndex token);

}  // namespace weir
