// What expressions give for the NULLs that an outer join puts in place of a missing row.
#pragma once

#include "queries/bind/joins/terms.h"

namespace weir {

// Whether, where all of these columns are NULL, the value is sure to be NULL; and whether the
// condition is sure not to hold.
bool IsNullWithout(const ExprPtr& value, const ColumnSet& columns);
bool RejectsNulls(const ExprPtr& condition, const ColumnSet& columns);

// A condition that holds exactly where `condition` does, with NOT pushed in and no constant NULL.
ExprPtr WithoutUnknown(const ExprPtr& condition);

// CASE WHEN condition THEN value END
ExprPtr OnlyIf(const ExprPtr& condition, const ExprPtr& value);
// condition IS TRUE
ExprPtr Holds(const ExprPtr& condition);

}  // namespace weir
