#include "eddy/index/segment.h"

#include <algorithm>
#include <numeric>

#include "eddy/index/cover.h"
#include "eddy/index/tree_builder.h"

namespace weir {

namespace {

// Such as `status < 300 AND status >= 500`. An expression would still have to report its errors.
bool IsImpossible(const FilterNode* atom) {
  return atom->is_plain && atom->kind == FilterNode::Kind::kRanges && atom->ranges().empty();
}

}  // namespace

Segment Segment::Build(std::vector<QuerySlot> slots, std::span<const FilterNode* const> filters,
                       Sample sample, std::stop_token stop) {
  Segment segment = {.slots = std::move(slots), .sampled_rows = sample.size()};
  std::vector<uint32_t> all_rows(sample.size());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  sample.CountLiterals(filters);

  CoverChooser chooser(sample, all_rows, filters.size());
  std::vector<bool> is_point(filters.size());
  segment.points = Points::Build(segment.slots, filters, is_point);

  Arena arena;
  std::vector<TreeBuilder::Item> items;
  items.reserve(filters.size());
  for (size_t i = 0; i < filters.size(); ++i) {
    if (is_point[i]) continue;
    const Cover cover = chooser.Choose(*filters[i]);
    for (const Alternative& alternative : cover.alternatives) {
      if (std::ranges::any_of(alternative, IsImpossible)) continue;
      if (cover.scanned) {
        segment.scan.Add(segment.slots[i], *alternative.front());
        continue;
      }
      auto* atoms = arena.Allocate<const FilterNode*>(alternative.size());
      std::ranges::copy(alternative, atoms);
      items.push_back({segment.slots[i], {atoms, alternative.size()}});
    }
  }
  segment.tree = TreeBuilder::Build(items, sample, all_rows, std::move(stop));
  return segment;
}

}  // namespace weir
