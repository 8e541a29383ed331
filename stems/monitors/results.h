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
  enum class Verdict : uint8_t {
    kUnwanted,
    kWanted,
    kSettled,  // Wanted by readers who cannot tell it from any other that is settled.
  };

  // It views `rows` and `arena`.
  Results(const MonitorState& state, const States& states, std::span<const ResultOf> rows,
          Arena& arena);

  Verdict Judge(uint32_t row) const;
  // Both have a row there, for the same seat.
  bool IsSame(uint32_t row, const Results& other) const;
  void EmitRows(RowIndexes rows, int diff, Emit emit) const;

 private:
  const GroupTable& table_;
  std::span<const ResultOf> rows_;
  Arena& arena_;
  std::vector<Vector> columns_;  // By aggregate.
};

}  // namespace weir::monitors
