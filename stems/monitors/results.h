// The rows that up to kBatchRows exact states give at one moment.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/arena.h"
#include "stems/monitors/monitor_state.h"

namespace weir::monitors {

struct ResultOf {
  GroupId group = 0;
  StateId state = kNoState;  // For no row.
  const Seat* seat = nullptr;
};

class Results {
 public:
  // It views `rows` and `arena`.
  Results(const MonitorState& state, const States& states, std::span<const ResultOf> rows,
          Arena& arena);

  // Whether it is there, and some reader may want it.
  bool IsWanted(uint32_t row) const;
  // Whether no reader can tell two wanted rows of one seat apart.
  bool LooksSame(uint32_t row, const Results& other) const;
  void EmitRows(RowIndexes rows, int diff, Emit emit) const;

 private:
  const GroupTable& table_;
  std::span<const ResultOf> rows_;
  Arena& arena_;
  std::vector<Vector> columns_;  // By aggregate.
};

}  // namespace weir::monitors
