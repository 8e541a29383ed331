// A hash table from keys to nodes that is filled once and then only read.
//
// A key and its value lie side by side, nearly always in the one cache line that Prefetch asks for.
// Abseil's tables need two lines, and can foresee only the first.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include "eddy/filter/key_ranges.h"

namespace weir {

// T has a member empty(), which is true of its default value and of no value that is added.
template <typename T>
class KeyTable {
 public:
  struct Bucket {
    Key key = 0;
    T value;
  };

  // Small tables are made sparser, so that a search seldom takes a second step.
  explicit KeyTable(size_t keys)
      : buckets_(std::bit_ceil(2 * (keys + std::min<size_t>(keys, 256) + 1))),
        shift_(64 - std::countr_zero(buckets_.size())) {}

  // The key is new.
  void Add(Key key, T value) { buckets_[PositionOf(key)] = {key, value}; }

  // An empty value if the key is absent.
  const T& Find(Key key) const { return buckets_[PositionOf(key)].value; }
  [[gnu::always_inline]] void Prefetch(Key key) const {
    __builtin_prefetch(&buckets_[HomeOf(key)]);
  }

  const std::vector<Bucket>& buckets() const { return buckets_; }

 private:
  size_t HomeOf(Key key) const {
    constexpr Key kOdd = 0x9E3779B97F4A7C15;
    const Key mixed = (key ^ (key >> 32)) * kOdd;
    return ((mixed ^ (mixed >> 32)) * kOdd) >> shift_;
  }

  size_t PositionOf(Key key) const {
    size_t position = HomeOf(key);
    while (buckets_[position].key != key && !buckets_[position].value.empty())
      position = (position + 1) & (buckets_.size() - 1);
    return position;
  }

  std::vector<Bucket> buckets_;
  int shift_;
};

}  // namespace weir
