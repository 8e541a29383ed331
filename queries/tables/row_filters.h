// Treats each row of a table as a query: the condition of a join, with the row's values put in as
// constants, is a slot of a grouped filter. So whatever indexes queries indexes the table.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "eddy/eddy.h"
#include "queries/shared/stream.h"
#include "queries/tables/joined_rows.h"
#include "queries/tables/lookup_terms.h"

namespace weir {

// An index is planned from rows of the input, so the first batch after a change brings it up to
// date, while any others wait.
class RowFilters final : public TableIndex {
 public:
  // Views the table. If the condition's equalities have a hash index, which it views too, it stays
  // unused for as long as that alone leaves few rows to test.
  RowFilters(ExprPtr condition, const LookupTerms& terms, const Table& table,
             const HashIndex* hash_index, const StreamSettings& settings);

  bool in_use() const { return in_use_; }
  // Any number of threads may call these two at once, the second after the first.
  void Join(const Batch& input, size_t seat, JoinedRows& joined);
  bool IsStale() const { return filters_.NeedsMaintenance(); }
  void Refresh() { must_maintain_ = true; }

  void Add(std::span<const RowId> rows) override;
  void Remove(std::span<const RowId> rows) override;
  void Renumber(std::span<const RowId> numbers) override;
  size_t bytes() const override;

 private:
  static constexpr QuerySlot kNoSlot = ~0U;

  void AddFilters(std::span<const RowId> rows);
  size_t BytesOf(RowId row) const;
  void Maintain(const Batch* input);

  ExprPtr condition_;
  uint32_t width_;
  ExprList table_filters_;
  const Table& table_;
  const HashIndex* hash_index_;
  std::optional<uint64_t> random_route_seed_;

  bool in_use_;
  std::vector<QuerySlot> slots_;  // By row, of all that it has seen.
  std::vector<RowId> rows_;       // By slot.
  size_t filter_bytes_ = 0;
  GroupedFilter filters_;
  std::vector<std::unique_ptr<Eddy>> eddies_;  // By seat.
  RowSample sample_;
  std::atomic<bool> must_maintain_ = false;
  std::mutex maintaining_;
};

}  // namespace weir
