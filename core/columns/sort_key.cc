#include "core/columns/sort_key.h"

#include "core/types/codec.h"

namespace weir {

int Compare(Datum a, Datum b, const SortKey& key) {
  if (a.is_null() || b.is_null()) {
    const int nulls_last = static_cast<int>(a.is_null()) - static_cast<int>(b.is_null());
    return key.nulls_first ? -nulls_last : nulls_last;
  }
  return key.descending ? Compare(b, a) : Compare(a, b);
}

int CompareRows(const Batch& a, uint32_t a_row, const Batch& b, uint32_t b_row,
                std::span<const SortKey> order) {
  for (const SortKey& key : order) {
    const int sign =
        Compare(a.columns[key.column].GetDatum(a_row), b.columns[key.column].GetDatum(b_row), key);
    if (sign != 0) return sign;
  }
  return 0;
}

}  // namespace weir
