// Words that Weir lets users leave out, and PostgreSQL 15 does not: the alias of a subquery in
// FROM, and STORED after a generated column.
#pragma once

#include <string_view>
#include <vector>

#include "queries/parse/tokens.h"

namespace weir {

struct Insertion {
  TokenIndex after = 0;
  std::string_view text;
};

// In the order of their places.
std::vector<Insertion> FindOmissions(const Tokens& tokens);

}  // namespace weir
