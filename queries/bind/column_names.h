// The names that PostgreSQL gives to output columns.
#pragma once

#include <string_view>

#include "queries/parse/syntax.h"

namespace weir {

// The result views `target`, or is static.
std::string_view ColumnName(const syntax::Target& target);

}  // namespace weir
