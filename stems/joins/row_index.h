// Finds stored rows by their intake and the values of some columns.
#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stems/joins/stored_rows.h"

namespace weir {

// The rows of one key form a chain, in order of time and then of insertion, and a hash table holds
// the newest of each. Keys are stored nowhere but in the rows. Whoever walks far down a chain to
// reach a time leaves landmarks on the way, so that later walks are short.
class RowIndex {
 public:
  enum class Equality : uint8_t {
    kSql,    // As `=` has it. A row with a NULL is in no chain.
    kExact,  // The same bytes, or both NULL.
  };

  // It uses link number `link` of each row, and views `rows`.
  RowIndex(const StoredRows& rows, size_t link, std::vector<uint32_t> columns,
           std::optional<uint32_t> time, Equality equality)
      : rows_(&rows), link_(link), columns_(std::move(columns)), time_(time), equality_(equality) {}

  // Each takes up to kBatchRows rows, whose cache misses overlap.
  void Insert(std::span<const RowId> rows, Arena& arena);
  // Passes over rows that are in no chain.
  void Remove(std::span<const RowId> rows);
  // Sets newest[i] to the start of the chain for row i of `key` and `intakes`, or to kNoRow.
  void Find(std::span<const Vector> key, std::span<const IntakeId> intakes,
            std::span<RowId> newest) const;

  // The first row from `row` on whose time is at most `time`, or kNoRow.
  RowId Seek(RowId row, int64_t time) const {
    return row == kNoRow || TimeOf(row) <= time ? row : LinkOf(LastAfter(row, time)).older;
  }
  RowId older(RowId row) const { return LinkOf(row).older; }
  RowId newer(RowId row) const { return LinkOf(row).newer; }
  int64_t TimeOf(RowId row) const { return time_ ? rows_->Word(row, *time_) : 0; }

  // After StoredRows::Compact.
  void Renumber(std::span<const RowId> numbers);
  // After StoredRows::Load, which brings the chains.
  void Rebuild();
  size_t bytes() const;

 private:
  struct Slot {
    uint32_t hash = 0;
    RowId newest = kNoRow;
  };
  static constexpr uint32_t kNoHash = ~0U;

  StoredRows::Link& LinkOf(RowId row) const { return rows_->link(row, link_); }
  // Also fetches their slots. A row that can be in no chain gets kNoHash.
  void Hash(std::span<const Vector> key, std::span<const IntakeId> intakes,
            std::span<uint32_t> hashes) const;
  bool Same(Datum a, Datum b) const;
  bool HasKey(RowId stored, std::span<const Vector> key, uint32_t row) const;
  // The first slot from `at` on that has the hash or is empty.
  size_t NextWith(uint32_t hash, size_t at) const;
  // Finds that slot for each hash, and fetches its row.
  void Approach(std::span<const uint32_t> hashes, std::span<uint32_t> places) const;
  // From there on, the slot that holds the key, or the empty one where it belongs.
  size_t Locate(std::span<const Vector> key, uint32_t row, IntakeId intake, uint32_t hash,
                size_t at) const;
  // The last row from `row` on whose time is after `time`, as that of `row` is.
  RowId LastAfter(RowId row, int64_t time) const;
  RowId Skip(RowId row, int64_t time) const;
  void Unlink(RowId row);
  void Reserve(size_t chains);
  void Place(Slot slot);
  void Vacate(size_t hole);

  const StoredRows* rows_;
  size_t link_;
  std::vector<uint32_t> columns_;
  std::optional<uint32_t> time_;
  Equality equality_;

  std::vector<Slot> slots_;  // Open addressing, with linear probing.
  size_t chains_ = 0;
  // By hash and time. They change no answer, and are not saved.
  mutable absl::btree_map<std::pair<uint32_t, int64_t>, RowId> landmarks_;
};

}  // namespace weir
