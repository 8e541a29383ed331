// The values of one array, for operators that look up many others in it.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "core/types/array.h"
#include "core/types/codec.h"
#include "core/types/text.h"

namespace weir {

// T has a Compare. The first few lookups scan; after that the values are sorted, so that two long
// arrays do not cost the product of their lengths.
template <typename T>
class ValueSet {
 public:
  // Not after the first lookup.
  void Add(T value) { values_.push_back(value); }

  bool Contains(T value) {
    if (++lookups_ < kScans) {
      return std::ranges::any_of(values_, [&](T other) { return Compare(other, value) == 0; });
    }
    const auto less = [](T a, T b) { return Compare(a, b) < 0; };
    if (lookups_ == kScans) std::ranges::sort(values_, less);
    return std::ranges::binary_search(values_, value, less);
  }

 private:
  static constexpr size_t kScans = 8;

  absl::InlinedVector<T, 16> values_;
  size_t lookups_ = 0;
};

// Leaves out the NULLs.
inline ValueSet<Datum> ValuesOf(Array array) {
  ValueSet<Datum> values;
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    if (const Datum element = ElementAt(array, i); !element.is_null()) values.Add(element);
  }
  return values;
}

}  // namespace weir
