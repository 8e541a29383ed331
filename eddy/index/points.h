// An index of filters that only say which values a few columns must have, as the inputs of windows
// and totals mostly do. One lookup for each list of columns decides them all, so they are never
// candidates, and their filters are never fetched.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "eddy/filter/batch_keys.h"
#include "eddy/filter/filter.h"
#include "eddy/lineage.h"

namespace weir {

class Points {
 public:
  static constexpr size_t kMaxColumns = 3;
  using Columns = absl::InlinedVector<TermId, kMaxColumns>;

  // Takes the filters of the few lists of columns that many filters have, and marks them in
  // `taken`.
  static Points Build(std::span<const QuerySlot> slots, std::span<const FilterNode* const> filters,
                      std::vector<bool>& taken);

  // Appends the matches of each list in turn, by row. Some may be of queries that were dropped.
  void Probe(BatchKeys& keys, std::vector<LineageWord>& matches) const;
  // Empty if the filter is not here.
  Columns ColumnsOf(QuerySlot slot) const;

 private:
  using Point = std::array<Key, kMaxColumns>;

  // Two share a cache line.
  struct alignas(32) Bucket {
    Point point{};
    uint32_t count = 0;
    uint32_t first = 0;  // In `slots`, or the slot itself if it is the only one.
  };
  struct Table {
    size_t HomeOf(const Point& point) const;
    // From `position` on, the bucket that has the point, or else an empty one.
    size_t Find(const Point& point, size_t position) const;
    std::span<const QuerySlot> SlotsOf(const Bucket& bucket) const;
    // They are sorted.
    void Fill(const std::vector<std::pair<Point, QuerySlot>>& entries);

    Columns columns;
    std::vector<Bucket> buckets;
    std::vector<QuerySlot> slots;
  };

  std::vector<Table> tables_;
};

}  // namespace weir
