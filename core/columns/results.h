// The rows that many queries gave for one batch.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "core/columns/sort_key.h"

namespace weir {

// A view. Queries that give the same values for an input row share one row of a part.
struct ResultBatch {
  struct Part {
    std::span<const std::string> column_names;
    Batch rows;
    bool changes = false;            // Whether the query may ever take a row back.
    std::span<const SortKey> order;  // In which people want to see the rows.
  };
  struct Result {
    std::string_view query;
    uint32_t part = 0;
    uint32_t row = 0;
    int32_t diff = 1;  // -1 takes the row back.
  };

  std::vector<Part> parts;
  std::vector<Result> results;  // In the order of the input.
};

}  // namespace weir
