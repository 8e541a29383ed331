// What all SteMs of one OVER share: its calls, gathered by frame, and what they need kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stems/held/row_order.h"
#include "stems/over/frame.h"
#include "stems/specs.h"

namespace weir {

struct OverPlan {
  // Calls that have the same frame.
  struct Framed {
    OverFrame frame;
    // Its aggregates hold every row that they are given, so partial results would cost more to keep
    // than to compute again.
    bool recomputed = false;
    std::vector<size_t> aggregates;  // Calls.
  };

  OverPlan(const Over& spec, const OperatorInput& input);
  OverPlan(const OverPlan&) = delete;
  OverPlan& operator=(const OverPlan&) = delete;

  std::span<const Type> key_types() const { return std::span(input.types).first(input.keys); }

  Over spec;
  OperatorInput input;
  std::vector<Type> output;
  RowOrder order;
  std::vector<Framed> frames;
  std::vector<size_t> frame_of;  // By call, for those that have one.

  bool aggregates = false;
  size_t aggregated_columns = 0;  // Aggregates read only columns before this.
  bool pins = false;              // Whether OverPartition::pinned is used.
  bool last_values = false;
  bool needs_whole_partition = false;
  int64_t rows_before = 0;  // The farthest that lag and lead look.
  int64_t rows_after = 0;
  // In time: how long after its last row a key still matters. Empty if it always does.
  std::optional<__int128> lifetime = 0;

 private:
  void AddFramed(size_t index);
};

}  // namespace weir
