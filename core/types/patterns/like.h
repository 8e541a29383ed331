// LIKE patterns, in which % stands for any text, _ for any character, and \ quotes the next one.
#pragma once

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// Needs no preparation, so the pattern may differ on each call. Takes linear time unless a _ or a
// \ follows a %, and never more than the product of the lengths. As in PostgreSQL, a \ that ends
// the pattern is kInvalidEscape only if matching gets that far.
RowResult<bool> Like(Text text, Text pattern);
RowResult<bool> LikeIgnoringCase(Text text, Text pattern);

constexpr bool IsLikeSyntax(char c) { return c == '%' || c == '_' || c == '\\'; }

}  // namespace weir
