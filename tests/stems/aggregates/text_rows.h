// Rows written as text, for driving accumulators and SteMs by hand.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "stems/aggregates/aggregate.h"

namespace weir::testing {

using Cells = std::vector<std::optional<std::string>>;

// Views `arena`. Throws if a cell is not of its type.
Batch BatchOf(const std::vector<Type>& types, const std::vector<Cells>& rows, Arena& arena);

// A value's text, "NULL", or "error: " and its message.
std::string CellText(const Vector& column, uint32_t row);

// The first overload of `name` that takes these columns, and constants after them.
AggregateCall CallOf(std::string_view name, const std::vector<Type>& input,
                     const std::vector<uint32_t>& arguments, std::vector<Value> constants = {});

}  // namespace weir::testing
