// The rows of a table, and the indexes that follow them.
//
// A changed row is a new row, and no number is used twice until all are renumbered. So the order of
// the numbers is the order in which the rows were written, whenever the table was last compacted or
// loaded from a snapshot. Scans and lookups give rows in that order.
#pragma once

#include <absl/functional/function_ref.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "queries/plan.h"
#include "queries/tables/hash_index.h"

namespace weir {

// Any number of threads may call its const members at once, while nobody calls the others.
class Table {
 public:
  using VisitRows = absl::FunctionRef<void(std::span<const RowId>)>;

  explicit Table(const StreamDefinition& definition);
  Table(const Table&) = delete;

  // The columns of the primary key, in ascending order.
  std::span<const uint32_t> key() const { return key_; }
  size_t size() const { return size_; }
  const StoredRows& rows() const { return rows_; }
  // With its indexes.
  size_t bytes() const;

  // In batches. `visit` may change the table, and does not see the rows that it adds.
  void Scan(VisitRows visit) const { Scan(0, visit); }
  void Scan(RowId first, VisitRows visit) const;
  // Views the table until the next Commit or Rollback.
  Batch Read(std::span<const RowId> rows, Arena& arena) const;
  // About so many of the newest rows.
  void Sample(uint32_t wanted, absl::FunctionRef<void(const Batch&)> take) const;
  // The row whose key has the values of one row of `key`, or kNoRow.
  RowId Find(std::span<const Vector> key) const;

  // The table keeps an index up to date for as long as anybody holds it.
  std::shared_ptr<const HashIndex> IndexOn(ExprList keys);
  void Attach(const std::shared_ptr<TableIndex>& index);

  // An edit is any number of the next calls, and then Commit or Rollback.

  // Stores up to kBatchRows rows under the next numbers, and returns the first. They are not in the
  // table until they are admitted.
  RowId Stage(const Batch& batch);
  // The row in the table that has the key of a staged row, or kNoRow.
  RowId RivalOf(RowId staged) const;
  void Admit(RowId staged);
  void Remove(RowId row);
  bool IsOfThisEdit(RowId row) const { return row >= first_of_edit_; }
  // Adds the rows, each in place of any that has its key.
  void Upsert(const Batch& batch);

  // What the edit comes to: first the rows that it removed, with -1, and then those that it added.
  void ForEachChange(absl::FunctionRef<void(std::span<const RowId>, int diff)> visit) const;
  void Commit();
  void Rollback();

  // Whether it has ever had a row. A catalog that is built again is told, as it gets no rows.
  bool was_filled() const { return was_filled_; }
  void set_was_filled(bool filled) { was_filled_ = filled; }

  // In pieces of a few megabytes. Load appends the rows of one.
  void Save(absl::FunctionRef<void(std::string_view)> write) const;
  void Load(std::string_view piece);

 private:
  bool Contains(RowId row) const { return rows_.header(row).status == StoredRows::Status::kBuilt; }
  // The row of the key's chain for which value_of(i) is column i of the key.
  RowId FindInChain(HashIndex::Hash hash, absl::FunctionRef<Datum(size_t)> value_of) const;
  void ForEachIndex(absl::FunctionRef<void(TableIndex&)> visit) const;
  void EndEdit();

  std::vector<uint32_t> key_;
  StoredRows rows_;
  size_t size_ = 0;
  size_t live_bytes_ = 0;
  size_t stored_bytes_ = 0;
  bool was_filled_ = false;

  std::shared_ptr<HashIndex> key_index_;            // It alone changes during an edit.
  std::vector<std::weak_ptr<TableIndex>> indexes_;  // The others, the oldest first.
  std::map<std::string, std::weak_ptr<HashIndex>> hash_indexes_;  // By their keys.

  RowId first_of_edit_ = 0;
  std::vector<RowId> removed_;  // By this edit, of the rows that were there before it.
};

}  // namespace weir
