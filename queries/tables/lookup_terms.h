// The condition of a TableLookup, sorted by what each of its terms can be used for.
#pragma once

#include <cstdint>

#include "core/expressions/expr.h"
#include "queries/tables/table.h"

namespace weir {

// Unless it says otherwise, an expression reads `width` columns of the input and then the table's.
struct LookupTerms {
  LookupTerms(const ExprPtr& condition, uint32_t width, const Table& table);

  uint32_t width;
  ExprList equalities;  // Between a value of the input and one of the table,
  ExprList input_keys;  // which are these,
  ExprList table_keys;  // and these, on the table's columns alone.
  ExprList others;
  ExprList table_filters;  // The others that read only the table, on its columns alone.
  bool finds_one = false;  // The equalities cover the primary key.
};

}  // namespace weir
