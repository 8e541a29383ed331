// libpg_query writes its tree out by recursion, unchecked, so depth must be bounded beforehand.
#pragma once

#include "queries/parse/tokens.h"

namespace weir {

// Throws if brackets and chains of operators nest deeper than kMaxExpressionDepth, or if set
// operations and joins put together more than kMaxBranches parts. Lists, AND and OR add no depth.
void CheckNesting(const Tokens& tokens);

Error TooManyBranches();
Error TooManyJoinInputs();

}  // namespace weir
