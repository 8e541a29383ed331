// Finds the rows of a table by a hash of some expressions of their columns.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/expressions/expr.h"
#include "queries/tables/table_index.h"

namespace weir {

// The rows with one hash form a chain, oldest first. It holds no keys, so whoever walks a chain
// compares them. A row with a NULL key is in no chain.
class HashIndex final : public TableIndex {
 public:
  using Hash = uint32_t;
  static constexpr Hash kNullKey = 0;
  static constexpr Hash kFailedKey = 1;  // Computing it raised an error.

  struct Chain {
    RowId first = kNoRow;
    bool has_more = false;  // Saves a look at the row's link.
  };

  // Views `rows`.
  HashIndex(const StoredRows& rows, ExprList keys) : rows_(rows), keys_(std::move(keys)) {}

  // Equal keys have equal hashes. Takes up to kBatchRows, and starts to fetch what Find will read.
  void HashKeys(std::span<const Vector> keys, std::span<Hash> hashes) const;
  Chain Find(Hash hash) const {
    const Slot& slot = slots_[Locate(hash)];
    return {slot.first, slot.has_more != 0};
  }
  // kNoRow after the last.
  RowId Next(RowId row) const { return links_[row].next; }
  // The length of a row's chain, on average over the rows.
  size_t crowding() const { return linked_ == 0 ? 0 : squared_lengths_ / linked_; }

  // Add in two halves, for an owner that decides row by row.
  void Prepare(std::span<const RowId> rows);
  Hash HashOf(RowId row) const { return links_[row].hash; }
  void Link(RowId row);
  void Unlink(RowId row);

  void Add(std::span<const RowId> rows) override;
  void Remove(std::span<const RowId> rows) override;
  void Renumber(std::span<const RowId> numbers) override;
  size_t bytes() const override;

 private:
  static constexpr size_t kFewestSlots = 8;

  struct Slot {
    uint32_t hash : 31 = kNullKey;
    uint32_t has_more : 1 = 0;
    RowId first = kNoRow;
  };
  struct RowLink {
    Hash hash = kNullKey;
    RowId next = kNoRow;
    RowId previous = kNoRow;  // The first of a chain has the last here,
    uint32_t length = 0;      // and the length of the chain here.
  };

  // The slot that holds the hash, or the empty one where it belongs.
  size_t Locate(Hash hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].first != kNoRow && slots_[at].hash != hash) at = (at + 1) & mask;
    return at;
  }
  void Reserve(size_t chains);
  void Vacate(size_t hole);

  const StoredRows& rows_;
  ExprList keys_;
  std::vector<Slot> slots_{kFewestSlots};  // Open addressing, with linear probing.
  std::vector<RowLink> links_;             // By row.
  size_t chains_ = 0;
  size_t linked_ = 0;
  uint64_t squared_lengths_ = 0;
  Arena arena_;
};

}  // namespace weir
