// Sets of keys. Every comparison with a constant, IN list and CIDR block comes down to one.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>

namespace weir {

// A value reduced to 64 bits: see keys.h.
using Key = uint64_t;

inline constexpr Key kMaxKey = std::numeric_limits<Key>::max();

// Includes both ends.
struct KeyRange {
  bool Contains(Key key) const { return key - low <= high - low; }
  bool is_point() const { return low == high; }
  bool is_open() const { return low == 0 || high == kMaxKey; }

  Key low;
  Key high;
};

// In its normal form, ascending and disjoint. Neighbours stay apart, so that points stay points.
using KeyRanges = absl::InlinedVector<KeyRange, 2>;

// Turns any ranges into the normal form of their union.
void Normalize(KeyRanges& ranges);

// These two take the normal form.
KeyRanges Complement(const KeyRanges& ranges);

inline bool Contains(std::span<const KeyRange> ranges, Key key) {
  if (ranges.size() == 1) return ranges[0].Contains(key);
  constexpr size_t kFew = 8;
  if (ranges.size() > kFew) {
    const auto range = std::ranges::lower_bound(ranges, key, {}, &KeyRange::high);
    return range != ranges.end() && range->low <= key;
  }
  bool found = false;
  for (const KeyRange& range : ranges) found |= range.Contains(key);
  return found;
}

}  // namespace weir
