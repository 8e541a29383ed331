// At the end of the input, everything that waits on time is due at once, and its results can be far
// larger than its state. So large state is closed in several steps: stage by stage, and within a
// stage in the order of time.
#pragma once

#include <cstdint>
#include <optional>

#include "stems/operator.h"

namespace weir {

class ShardSet;

// No more rows will come to the stage, and it lets go of what waits for times up to the frontier.
struct Closing {
  uint32_t stage = 0;
  int64_t frontier = kBeginningOfTime;
};

class ClosingPace {
 public:
  // Call it between steps. Nothing if one last step may do all the rest.
  std::optional<Closing> Next(const ShardSet& shards);

 private:
  Closing last_;
  uint64_t emitted_ = 0;  // By the stage, before the last step.
  int64_t stride_ = 1;
  bool begun_ = false;
};

}  // namespace weir
