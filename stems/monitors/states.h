// Exact states. One number stands for a state of each aggregate, of which its user fills some.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "stems/aggregates/accumulators.h"
#include "stems/monitors/cells.h"

namespace weir::monitors {

inline constexpr StateId kNoState = std::numeric_limits<StateId>::max();

class States {
 public:
  // Catches up with aggregates that have been added.
  void Follow(const Cells& cells);

  StateId Allocate();
  void Free(StateId state);

  // Adds the rows that are in the seat's range, or takes them back. Returns their number.
  int64_t Feed(StateId state, const Seat& seat, const RowStore& store, Entries rows, int diff);

  Accumulators& operator[](uint32_t aggregate) { return *columns_[aggregate]; }
  const Accumulators& operator[](uint32_t aggregate) const { return *columns_[aggregate]; }

  bool sparse() const { return free_.size() > kSpareStates + (3 * (limit_ - free_.size())); }
  size_t bytes() const;
  size_t BytesOf(StateId state) const;

  void Save(StateId state, const AggregateIds& aggregates, ByteWriter& out) const;
  StateId Load(const AggregateIds& aggregates, ByteReader& in);

 private:
  static constexpr size_t kSpareStates = 1024;

  std::vector<std::unique_ptr<Accumulators>> columns_;
  std::vector<StateId> free_;
  StateId limit_ = 0;
};

}  // namespace weir::monitors
