#include "eddy/index/cells.h"

#include <algorithm>

namespace weir {

void CutIntoCells(
    std::vector<OwnedRange> ranges, size_t slack,
    absl::FunctionRef<void(KeyRange cell, std::span<const OwnedRange> listed)> on_cell) {
  std::ranges::sort(ranges, {}, [](const OwnedRange& owned) { return owned.range.low; });
  std::vector<Key> ends;  // The first key past each range.
  for (const OwnedRange& owned : ranges) {
    if (owned.range.high != kMaxKey) ends.push_back(owned.range.high + 1);
  }
  std::ranges::sort(ends);

  std::vector<OwnedRange> listed;
  Key cell_start = 0;
  size_t fewest = 0;  // That hold any one key of the open cell.
  size_t started = 0;
  size_t ended = 0;
  while (started < ranges.size() || ended < ends.size()) {
    const Key key = std::min(started < ranges.size() ? ranges[started].range.low : kMaxKey,
                             ended < ends.size() ? ends[ended] : kMaxKey);
    const size_t first_new = started;
    while (started < ranges.size() && ranges[started].range.low == key) ++started;
    while (ended < ends.size() && ends[ended] == key) ++ended;
    const size_t holding = started - ended;

    fewest = key == 0 ? holding : std::min(fewest, holding);
    if (listed.size() + (started - first_new) > (2 * fewest) + slack) {
      on_cell({cell_start, key - 1}, listed);
      std::erase_if(listed, [key](const OwnedRange& owned) { return owned.range.high < key; });
      cell_start = key;
      fewest = holding;
    }
    const auto fresh = std::span(ranges).subspan(first_new, started - first_new);
    listed.insert(listed.end(), fresh.begin(), fresh.end());
  }
  on_cell({cell_start, kMaxKey}, listed);
}

}  // namespace weir
