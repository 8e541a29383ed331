// A batch of rows that have left a TimeQueue for the states of their keys.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/arena.h"
#include "stems/groups/group_table.h"
#include "stems/held/row_log.h"
#include "stems/held/time_queue.h"

namespace weir {

// Its memory is reused from one batch to the next.
class ReleasedRows {
 public:
  // Takes a batch of the rows before `limit`, and with `whole_times` then all of the last one's
  // time. Returns whether there was any.
  bool Take(TimeQueue& queue, int64_t limit, bool whole_times);
  // Finds each row's group, all at once.
  void FindGroups(std::span<const Type> key_types, auto& states) {
    UnpackKeys(key_types);
    groups_.resize(owners_.size());
    states.FindOrAdd({keys_, owners_}, groups_);
  }

  // Each row's note is its time.
  const RowLog<int64_t>& rows() const { return rows_; }
  GroupId group(int64_t row) const { return groups_[row]; }

 private:
  void UnpackKeys(std::span<const Type> key_types);

  RowLog<int64_t> rows_;
  std::vector<IntakeId> owners_;
  std::vector<GroupId> groups_;
  Arena arena_;
  Batch keys_;
};

}  // namespace weir
