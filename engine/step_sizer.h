// Decides when several chunks count as one step for stateful operators.
//
// A step takes whatever has arrived. While a source has a backlog, operators take the rows of a few
// chunks before they emit, so more changes cancel and each group is looked at less often.
#pragma once

#include <algorithm>
#include <cstddef>

#include "ingest/buffer.h"

namespace weir {

class StepSizer {
 public:
  // Whether the step should go on with the arrival after this one.
  bool Continues(size_t chunk_bytes) {
    const bool full = chunk_bytes >= kChunkBytes / 2;
    full_in_a_row_ = full ? full_in_a_row_ + 1 : 0;
    if (++in_step_ >= std::min(full_in_a_row_ / kChunksPerGrowth, kMostChunksInStep)) in_step_ = 0;
    return in_step_ > 0;
  }

 private:
  // Steps grow slowly, so that a small file still shows most of its changes.
  static constexpr size_t kChunksPerGrowth = 8;
  static constexpr size_t kMostChunksInStep = 8;

  size_t full_in_a_row_ = 0;
  size_t in_step_ = 0;
};

}  // namespace weir
