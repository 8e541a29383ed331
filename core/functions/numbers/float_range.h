// PostgreSQL's rule for when floating-point arithmetic fails.
#pragma once

#include <cmath>
#include <concepts>

#include "core/row_result.h"

namespace weir {

// A result is out of range if it is infinite, or zero, when its operands give it no reason to be.
template <std::floating_point T>
RowResult<T> InRange(T result, bool may_be_infinite, bool may_be_zero = true) {
  if (std::isinf(result) ? !may_be_infinite : result == 0 && !may_be_zero) {
    return RowState::kOverflow;
  }
  return result;
}

}  // namespace weir
