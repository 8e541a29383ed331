// An immutable index of some of a stream's filters.
#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "eddy/filter/filter.h"
#include "eddy/index/points.h"
#include "eddy/index/sample.h"
#include "eddy/index/scan.h"
#include "eddy/index/tree.h"

namespace weir {

struct Segment {
  // `slots` ascend, and filters[i] is that of slots[i]. Reads nothing else, so it can run on any
  // thread. The filters must outlive the segment.
  static Segment Build(std::vector<QuerySlot> slots, std::span<const FilterNode* const> filters,
                       Sample sample, std::stop_token stop = {});

  std::vector<QuerySlot> slots;
  uint32_t sampled_rows = 0;
  Points points;
  Tree tree;
  Scan scan;
};

}  // namespace weir
