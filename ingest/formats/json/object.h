// Splits any JSON object into its members with simdjson, and validates all of it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/arena.h"
#include "ingest/cell.h"

namespace weir {

struct JsonMembers {
  std::vector<std::string_view> names;
  std::vector<Cell> cells;
  // The bytes before each value, back to the one before it, and lastly those after the last value.
  std::vector<std::string_view> joints;
};

// `object` is padded and has balanced brackets. The members view it, or `arena`.
// Returns what is wrong with it, if anything.
std::string_view SplitJsonObject(std::string_view object, Arena& arena, JsonMembers& members);

}  // namespace weir
