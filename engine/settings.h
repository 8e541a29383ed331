// What the engine's host decides, outside SQL.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "core/options.h"
#include "eddy/grouped_filter.h"

namespace weir {

class Journal;

struct Settings {
  size_t threads = 1;

  // Files for the stream of each name, read in place of its sources. A name that no statement
  // declares becomes a stream, with the files' columns, when a statement first reads it.
  std::map<std::string, std::vector<std::string>, std::less<>> inputs;
  // Options that override those of the stream or source of each name.
  std::map<std::string, Options, std::less<>> overrides;

  // Microseconds since 1970. Any worker may call it, one at a time.
  std::function<int64_t()> clock = [] {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
  };

  size_t memory_bytes = std::numeric_limits<size_t>::max();  // The first budget for state.
  // Told at once, in words, of each query that fails to keep state within the budget.
  std::function<void(std::string_view)> on_query_failed;
  Journal* journal = nullptr;

  // These change no result, which tests show by varying them.
  uint32_t batch_rows = kBatchRows;
  std::optional<uint64_t> random_route_seed;
  std::vector<uint32_t> probe_order;  // Of the inputs of every join. Empty to adapt it.
  size_t merge_limit = GroupedFilter::kDefaultMergeLimit;
};

}  // namespace weir
