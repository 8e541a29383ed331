// Computes an expression for many rows at once.
#pragma once

#include <cstdint>
#include <span>

#include "core/columns/batch.h"
#include "core/columns/parameter_table.h"
#include "core/expressions/expr.h"

namespace weir {

// The `size` inputs of an evaluation. Input i pairs a row of the batch with a row of parameters, so
// one call can serve one query on many rows, many queries on one row, or any mix.
struct Frame {
  uint32_t size = 0;
  std::span<const Vector> columns;
  RowIndexes rows;  // If empty, input i reads row i.
  const ParameterTable* parameters = nullptr;
  RowIndexes parameter_rows;  // One for each input, or a single one for all.
};

// Errors are values: FALSE AND error is false, TRUE OR error is true, and an arm of CASE or
// COALESCE that is not taken cannot fail. The result may view the frame, the expression and the
// arena.
Vector Evaluate(const Expr& expr, const Frame& frame, Arena& arena);

}  // namespace weir
