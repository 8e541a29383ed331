// The aggregates of sliding frames, for all partitions of one SteM.
//
// Each row has a state of its own, and a frame is two stacks of them. From the cursor's `split` on,
// rows are merged into one state, `back`. Before it, each row's state has had those of the later
// rows merged in. A result is so two merges, and when the frame's start passes the split, its rows
// all become the front. That takes constant time a row, amortised, and nothing is ever subtracted.
//
// Merges are only noted at first, and then carried out together, for a batch of results.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/arena.h"
#include "core/bytes.h"
#include "stems/aggregates/accumulators.h"
#include "stems/over/over_plan.h"
#include "stems/over/partition.h"

namespace weir {

class FrameAggregates {
 public:
  explicit FrameAggregates(const OverPlan& plan);

  // One number stands for a state of every aggregate. A new one is empty.
  StateId NewState();
  // Takes effect at the next Finish.
  void Free(StateId state) {
    if (state != kNoState) freed_.push_back(state);
  }
  void Free(const OverPartition& partition) {
    partition.ForEachState([this](StateId state) { Free(state); });
  }
  // Gives each row to its state.
  void Fill(const Batch& rows, StateIds states);

  // Asks for the results of the frame that the cursor has just reached.
  void Request(size_t frame, const OverPartition& partition, RowCursor& cursor);
  // Whether Finish should not be put off.
  bool crowded() const;
  // Sets each aggregate's column of `results`, which are by call, with a row for each request.
  // Every state that was asked about must have been filled.
  void Finish(std::span<Vector> results, Arena& arena);
  // Frees states with no requests outstanding, and all memory if none is left.
  void Sweep();

  size_t bytes() const;
  size_t BytesOf(StateId state) const;
  // These take kNoState, too. Load makes a new state.
  void Save(StateId state, ByteWriter& out) const;
  StateId Load(ByteReader& in);

 private:
  struct Work {
    void Merge(StateId source, StateId target) {
      from.push_back(source);
      to.push_back(target);
    }

    std::vector<std::unique_ptr<Accumulators>> accumulators;  // As the frame's aggregates.
    std::vector<StateId> from;
    std::vector<StateId> to;
    std::vector<StateId> results;
  };

  void ForEachAggregate(auto visit) const;
  StateId NewResult();
  void Resize();
  void ClearFreed();

  const OverPlan& plan_;
  std::vector<Work> frames_;
  StateId limit_ = 0;  // Every state's number is below this.
  StateId resized_to_ = 0;
  std::vector<StateId> unused_;
  std::vector<StateId> freed_;  // Not cleared yet.
};

}  // namespace weir
