// A stateful operator as its shards see it: where its rows go, and when it runs.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "stems/operator.h"

namespace weir {

using StationId = uint32_t;
using ClockId = uint32_t;

// Changes only between steps.
struct Station {
  StationId id = 0;
  uint32_t stage = 0;  // It gets rows from the input of a step and from lower stages.
  uint32_t keys = 0;   // The leading columns that decide a row's shard.
  std::optional<ClockId> clock;
  bool skips_late_rows = false;
  // For each intake, what is hashed along with the key, so that intakes spread over the shards.
  std::vector<uint64_t> seeds;
  std::unique_ptr<Operator> op;
};

// Whoever holds the SteMs, which must hear of changes to their stations.
class StateKeeper {
 public:
  virtual ~StateKeeper() = default;

  // Members have come or gone, and so have the intakes in `dropped`, which are sorted.
  virtual void Update(const Station& station, std::span<const IntakeId> dropped) = 0;
  // The station is about to be destroyed.
  virtual void Drop(const Station& station) = 0;
};

}  // namespace weir
