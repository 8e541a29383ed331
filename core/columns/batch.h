// Rows of one stream, held as columns: the unit that the eddy routes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/arena.h"
#include "core/columns/vector.h"

namespace weir {

// Enough rows to spread the cost of a call, and few enough to stay in the cache.
inline constexpr uint32_t kBatchRows = 1024;

struct Column {
  std::string name;
  Type type;
  bool not_null = false;
  // Computed from other columns after decoding, and never read from the input.
  bool generated = false;
  bool hidden = false;  // Left out of `*`.
};
using Schema = std::vector<Column>;

// A view, like its vectors.
struct Batch {
  uint32_t size = 0;
  std::vector<Vector> columns;
};

}  // namespace weir
