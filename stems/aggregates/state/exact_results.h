// Results from exact totals. Those of numerics have PostgreSQL's scales.
#pragma once

#include "core/row_result.h"
#include "stems/aggregates/state/exact_totals.h"

namespace weir {

// Which of var_samp, var_pop, stddev_samp and stddev_pop.
struct Spread {
  // What the sum of squared deviations is divided by. The result is NULL unless it is positive.
  int64_t Freedom(int64_t count) const { return sample ? count - 1 : count; }

  bool sample = false;
  bool root = false;
};

// These take at least one row,
RowResult<Numeric> NumericSum(const ExactTotals<Sums>& totals);
RowResult<Numeric> NumericAverage(const ExactTotals<Sums>& totals);
// Converting it to a double or a float rounds correctly. It is infinite only if a row is.
long double FloatSum(const ExactTotals<Sums>& totals);

// and these take any number.
RowResult<Numeric> NumericSpread(const ExactTotals<SumsAndSquares>& totals, Spread spread);
RowResult<double> FloatSpread(const ExactTotals<SumsAndSquares>& totals, Spread spread);

}  // namespace weir
