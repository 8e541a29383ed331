// Writes an expression as SQL, for people to read.
#pragma once

#include <string>

#include "core/columns/batch.h"
#include "core/expressions/expr.h"

namespace weir {

// A parameter is written as its value in `parameters`, or as $1, $2 and so on if that is empty.
std::string ToSql(const Expr& expr, const Schema& schema, std::span<const Datum> parameters = {});
// A literal: 5, 'it''s', NULL.
std::string ToSql(Datum value);

}  // namespace weir
