// Runs the calls of an OVER on partitions, in the same way whatever the mode.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "stems/change_buffer.h"
#include "stems/over/frame_aggregates.h"
#include "stems/over/over_plan.h"
#include "stems/over/partition.h"

namespace weir {

// Lives for one call of Advance, which ends with Flush.
class OverPass {
 public:
  OverPass(const OverPlan& plan, FrameAggregates& aggregates, Emit emit);
  OverPass(const OverPass&) = delete;
  OverPass& operator=(const OverPass&) = delete;

  // `row` sorts no earlier than those before it, and is no peer of one that has been emitted.
  void Append(OverPartition& partition, std::string_view row, int64_t time = 0);
  // Emits the rows that are complete, given that every row with a time before `horizon` has been
  // appended. Returns the horizon that the next row waits for, if one is left.
  std::optional<int64_t> Drain(OverPartition& partition, MemberId member, int64_t horizon);
  // Emits all rows that are left, and makes the partition empty for another use.
  void Close(OverPartition& partition, MemberId member);

  void Flush();

 private:
  struct FillStates {
    void operator()(const Changes& rows) const { aggregates.Fill(rows.rows, rows.owners); }
    FrameAggregates& aggregates;
  };
  struct AddAggregates {
    void operator()(const Changes& rows) const;
    OverPass& pass;
  };

  std::optional<int64_t> Reach(OverPartition& partition, int64_t horizon) const;
  void EmitNext(OverPartition& partition, MemberId member);
  void AddCall(size_t index, OverPartition& partition);
  void AddNthValue(size_t index, int64_t skipped, OverPartition& partition);
  Datum Argument(size_t index, size_t argument, const OverPartition& partition, int64_t row) const;
  void DropUnreachable(OverPartition& partition);

  const OverPlan& plan_;
  FrameAggregates& aggregates_;
  Emit emit_;
  FillStates fill_states_{aggregates_};
  AddAggregates add_aggregates_{*this};
  ChangeBuffer arguments_;  // Each row's owner is its state.
  ChangeBuffer results_;    // With NULL for each aggregate.
};

}  // namespace weir
