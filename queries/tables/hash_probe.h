// Joins a batch to a table through a hash index on the table's side of some equalities.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "queries/tables/joined_rows.h"
#include "queries/tables/lookup_terms.h"

namespace weir {

// Each pass over the batch fetches what the next will read: the slots, and then the rows. The whole
// condition is then tested on the pairs, a batch of them at a time.
class HashProbe {
 public:
  // Views the table. There is at least one equality.
  HashProbe(const LookupTerms& terms, Table& table);

  const HashIndex& index() const { return *index_; }
  // Any number of threads may, at once.
  void Join(const Batch& input, Arena& arena, JoinedRows& joined) const;

 private:
  // Spares the walk down a chain whose first row is a match.
  void StopAtFirstMatches(const Batch& input, std::span<HashIndex::Chain> chains,
                          Arena& arena) const;
  std::span<const RowState> Test(const Batch& input, RowIndexes rows,
                                 std::span<const RowId> candidates, Arena& arena) const;

  const Table& table_;
  std::shared_ptr<const HashIndex> index_;
  ExprList input_keys_;
  ExprList terms_;
  std::vector<uint32_t> columns_read_;
};

}  // namespace weir
