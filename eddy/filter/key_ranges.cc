#include "eddy/filter/key_ranges.h"

namespace weir {

void Normalize(KeyRanges& ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::low);
  size_t kept = 0;
  for (const KeyRange range : ranges) {
    if (kept > 0 && range.low <= ranges[kept - 1].high) {
      ranges[kept - 1].high = std::max(ranges[kept - 1].high, range.high);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

KeyRanges Complement(const KeyRanges& ranges) {
  KeyRanges gaps;
  Key next = 0;
  for (const KeyRange& range : ranges) {
    if (range.low > next) gaps.push_back({next, range.low - 1});
    if (range.high == kMaxKey) return gaps;
    next = range.high + 1;
  }
  gaps.push_back({next, kMaxKey});
  return gaps;
}

}  // namespace weir
