// Calls with OVER, and sorting.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <vector>

#include "queries/bind/stateful/intake.h"
#include "queries/bind/stateful/operations.h"

namespace weir {

struct BoundWindow {
  ExprList partition;
  Orderings order;
};

bool SameWindow(const BoundWindow& a, const BoundWindow& b);

struct BoundOver {
  void ForEachExpr(absl::FunctionRef<void(ExprPtr&)> visit);

  TokenIndex token = 0;
  BoundWindow window;
  OverCall spec;  // But for its call, which is `value`.
  BoundAggregate value;
};

// The rows with a column for each call. One that depends on the order of the rows, and gives none,
// takes `order`.
Rows AddOverCalls(Rows rows, std::span<BoundOver> calls, const Orderings& order);

// Of rows that do not change.
Rows Sort(const Rows& rows, std::span<const SortKey> order);

}  // namespace weir
