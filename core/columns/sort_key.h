// The order of rows.
#pragma once

#include <cstdint>
#include <span>

#include "core/columns/batch.h"

namespace weir {

struct SortKey {
  bool operator==(const SortKey&) const = default;

  uint32_t column = 0;
  bool descending = false;
  bool nulls_first = false;
};

// Each is negative if `a` comes first, zero if they tie, and otherwise positive.
int Compare(Datum a, Datum b, const SortKey& key);
int CompareRows(const Batch& a, uint32_t a_row, const Batch& b, uint32_t b_row,
                std::span<const SortKey> order);

}  // namespace weir
