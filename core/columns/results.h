// The rows that many queries gave for one batch.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"

namespace weir {

// A view. Queries that give the same values for an input row share one row of a part.
struct ResultBatch {
  struct Part {
    std::span<const std::string> column_names;
    Batch rows;
  };
  struct Result {
    std::string_view query;
    uint32_t part = 0;
    uint32_t row = 0;
  };

  std::vector<Part> parts;
  std::vector<Result> results;  // In the order of the input.
};

}  // namespace weir
