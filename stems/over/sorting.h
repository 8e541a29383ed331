// Sorts the rows of a log without moving them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "stems/held/row_order.h"

namespace weir {

struct SortedRow {
  RowOrder::Digest digest;
  int64_t number = 0;
};

// Peers keep their order of arrival, unless `break_ties`. Reuses the memory of `sorted`.
void SortRows(const auto& log, const RowOrder& order, bool break_ties,
              std::vector<SortedRow>& sorted) {
  sorted.clear();
  sorted.reserve(log.limit() - log.first());
  for (int64_t row = log.first(); row < log.limit(); ++row) {
    sorted.push_back({order.DigestOf(log.row(row)), row});
  }
  const auto precedes = [&](const SortedRow& a, const SortedRow& b) {
    if (const int sign = RowOrder::Compare(a.digest, b.digest); sign != 0) return sign < 0;
    if (!break_ties && order.ShowPeers(a.digest, b.digest)) return a.number < b.number;
    const int sign = break_ties ? order.CompareTotally(log.row(a.number), log.row(b.number))
                                : order.Compare(log.row(a.number), log.row(b.number));
    return sign != 0 ? sign < 0 : a.number < b.number;
  };
  if (!std::ranges::is_sorted(sorted, precedes)) std::ranges::sort(sorted, precedes);
}

}  // namespace weir
