// Aggregate functions, and calls of them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/columns/sort_key.h"
#include "core/functions/function.h"
#include "core/types/value.h"

namespace weir {

class Accumulators;
struct AggregateCall;

// Overloads are resolved as those of any function are. It has no kernel.
struct AggregateFunction : Function {
  // This many of the last parameters take constants, such as the fraction of a percentile.
  size_t constant_parameters = 0;
  // Written f(constants) WITHIN GROUP (ORDER BY first parameter).
  bool ordered_set = false;
  // Its result depends on the order of the rows, so ORDER BY in the call means something.
  bool order_matters = false;
  // Its state has a small fixed size where no row is taken back.
  bool light = false;
  // Throws an Error if the call's constants are not valid. May be null.
  void (*check)(const AggregateCall& call) = nullptr;
  std::unique_ptr<Accumulators> (*make)(const AggregateCall& call, std::span<const Type> input,
                                        bool retracts) = nullptr;
};

// Each is an AggregateFunction. count(*) is the overload of count with no parameters.
std::span<const Function* const> AggregateOverloads(std::string_view name);
// In the order of the reference.
std::span<const Function* const> AllAggregates();

// Its numbers are columns of the operator's input.
struct AggregateCall {
  const AggregateFunction* function = nullptr;
  Type type;
  std::vector<uint32_t> arguments;
  std::vector<Value> constants;
  std::optional<uint32_t> filter;  // A Boolean column.
  bool distinct = false;
  std::vector<SortKey> order;  // Of ORDER BY, or of WITHIN GROUP.
};

}  // namespace weir
