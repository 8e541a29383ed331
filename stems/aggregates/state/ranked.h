// Aggregates that keep all of their values in order, and pick a result by rank.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "stems/aggregates/accumulators.h"
#include "stems/aggregates/state/keys.h"

namespace weir {

// One state's values, ascending. There is at least one.
struct Ranks {
  int64_t count;
  absl::FunctionRef<Datum(int64_t rank)> at;  // Counts from 0, and views the arena.
};
using Pick = std::function<RowResult<Datum>(const Ranks& ranks, Arena& arena)>;

// Rows whose key IsNull are passed over, and the result of no rows is NULL.
std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, WordKeys keys, Pick pick);
std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, RowKeys keys, Pick pick);
// Of the call's first argument.
std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, std::span<const Type> input,
                                         Pick pick);

}  // namespace weir
