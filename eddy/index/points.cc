#include "eddy/index/points.h"

#include <algorithm>
#include <bit>
#include <map>

namespace weir {
namespace {

// Every row pays a lookup for each table, where a tree lets most rows go at its first level.
constexpr size_t kMaxTables = 4;
constexpr size_t kFewestFilters = 256;
constexpr ptrdiff_t kMostFiltersOfAPoint = 8;
constexpr uint32_t kRowsAtOnce = 64;

using Equalities = absl::InlinedVector<std::pair<TermId, Key>, Points::kMaxColumns + 1>;

// Sorted. Empty unless the filter is nothing else.
Equalities EqualitiesOf(const FilterNode& filter) {
  Equalities equalities;
  if (filter.kind != FilterNode::Kind::kAnd) return equalities;
  for (const FilterNode* atom = filter.first_child(); atom != filter.end(); atom = atom->end()) {
    if (atom->kind != FilterNode::Kind::kRanges || !atom->is_plain || atom->ranges().size() != 1 ||
        !atom->ranges().front().is_point() || equalities.size() == Points::kMaxColumns) {
      return {};
    }
    equalities.emplace_back(atom->term, atom->ranges().front().low);
  }
  std::ranges::sort(equalities);
  return equalities;
}

// Sorts the entries, and leaves out the points that many have. Lineage serves those better, as it
// takes a block of queries at a time, and only so many for each run of rows.
template <typename Entry>
void DropCrowded(std::vector<Entry>& entries) {
  std::ranges::sort(entries);
  auto kept = entries.begin();
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last = std::find_if(first, entries.end(),
                                   [&](const Entry& entry) { return entry.first != first->first; });
    if (last - first <= kMostFiltersOfAPoint)
      kept = kept == first ? last : std::copy(first, last, kept);
    first = last;
  }
  entries.erase(kept, entries.end());
}

}  // namespace

Points Points::Build(std::span<const QuerySlot> slots, std::span<const FilterNode* const> filters,
                     std::vector<bool>& taken) {
  // Until they are taken, the entries have the places of their slots.
  using Entries = std::vector<std::pair<Point, uint32_t>>;
  std::map<Columns, Entries> by_columns;
  for (uint32_t i = 0; i < filters.size(); ++i) {
    Columns columns;
    Point point{};
    for (const auto& [term, key] : EqualitiesOf(*filters[i])) {
      point[columns.size()] = key;
      columns.push_back(term);
    }
    if (!columns.empty()) by_columns[columns].emplace_back(point, i);
  }

  Points points;
  while (points.tables_.size() < kMaxTables && !by_columns.empty()) {
    auto largest = by_columns.extract(std::ranges::max_element(
        by_columns, {}, [](const auto& list) { return list.second.size(); }));
    Entries& entries = largest.mapped();
    if (entries.size() < kFewestFilters) break;
    DropCrowded(entries);
    for (auto& [point, place] : entries) {
      taken[place] = true;
      place = slots[place];
    }
    points.tables_.emplace_back(Table{largest.key()}).Fill(entries);
  }
  return points;
}

void Points::Table::Fill(const std::vector<std::pair<Point, QuerySlot>>& entries) {
  size_t distinct = 1;
  for (size_t i = 1; i < entries.size(); ++i)
    distinct += entries[i].first != entries[i - 1].first ? 1 : 0;
  buckets.resize(std::bit_ceil(2 * distinct));

  for (const auto& [point, slot] : entries) {
    Bucket& bucket = buckets[Find(point, HomeOf(point))];
    if (++bucket.count == 1) {
      bucket = {point, 1, slot};
      continue;
    }
    if (bucket.count == 2) slots.push_back(std::exchange(bucket.first, slots.size()));
    slots.push_back(slot);
  }
}

inline size_t Points::Table::HomeOf(const Point& point) const {
  constexpr Key kOdd = 0x9E3779B97F4A7C15;
  Key hash = 0;
  for (const Key key : point) {
    hash = (hash ^ key) * kOdd;
    hash ^= hash >> 32;
  }
  return ((hash * kOdd) >> 32) & (buckets.size() - 1);
}

inline size_t Points::Table::Find(const Point& point, size_t position) const {
  const auto differs = [&](const Point& other) {
    return ((point[0] ^ other[0]) | (point[1] ^ other[1]) | (point[2] ^ other[2])) != 0;
  };
  while (differs(buckets[position].point) && buckets[position].count > 0)
    position = (position + 1) & (buckets.size() - 1);
  return position;
}

inline std::span<const QuerySlot> Points::Table::SlotsOf(const Bucket& bucket) const {
  return {bucket.count > 1 ? &slots[bucket.first] : &bucket.first, bucket.count};
}

void Points::Probe(BatchKeys& keys, std::vector<LineageWord>& matches) const {
  for (const Table& table : tables_) {
    for (uint32_t first = 0; first < keys.batch().size; first += kRowsAtOnce) {
      const uint32_t count = std::min(kRowsAtOnce, keys.batch().size - first);
      std::array<Point, kRowsAtOnce> points{};
      uint64_t nulls = 0;
      for (size_t column = 0; column < table.columns.size(); ++column) {
        const KeyColumn& values = keys.Get(table.columns[column]);
        for (uint32_t i = 0; i < count; ++i) {
          points[i][column] = values.keys[first + i];
          nulls |= static_cast<uint64_t>(values.states[first + i] != RowState::kValue) << i;
        }
      }
      std::array<size_t, kRowsAtOnce> homes;
      for (uint32_t i = 0; i < count; ++i) {
        homes[i] = table.HomeOf(points[i]);
        __builtin_prefetch(&table.buckets[homes[i]]);
      }
      for (uint32_t i = 0; i < count; ++i) {
        if (((nulls >> i) & 1) != 0) continue;
        for (const QuerySlot slot : table.SlotsOf(table.buckets[table.Find(points[i], homes[i])]))
          matches.push_back({first + i, BlockOf(slot), BitOf(slot)});
      }
    }
  }
}

Points::Columns Points::ColumnsOf(QuerySlot slot) const {
  for (const Table& table : tables_) {
    for (const Bucket& bucket : table.buckets) {
      if (std::ranges::count(table.SlotsOf(bucket), slot) > 0) return table.columns;
    }
  }
  return {};
}

}  // namespace weir
