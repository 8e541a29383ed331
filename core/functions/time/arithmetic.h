// The operators on intervals that aggregates use too.
#pragma once

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

RowResult<Interval> MultiplyInterval(Interval interval, double factor);
RowResult<Interval> DivideInterval(Interval interval, double divisor);

}  // namespace weir
