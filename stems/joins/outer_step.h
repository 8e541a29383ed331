// One step of an OuterJoin in one shard.
//
// Each stored row knows how many matches it has, and as what it last came out by itself. Matches
// are counted down for all rows that leave, and then up for all that arrive. So a row that has a
// match after that has one for the rest of the step, and one that has none is judged at the end.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "stems/joins/outer_sides.h"

namespace weir {

class OuterStep {
 public:
  using Rows = OuterSides::Rows;

  OuterStep(const OuterPlan& plan, OuterSides& sides, Emit emit, Fail fail)
      : plan_(plan), sides_(sides), emit_(emit), fail_(fail) {}

  // Removes and builds all that is staged, and emits what follows from matches.
  void Run(uint64_t step);
  // The rows that have arrived or lost their last match, and have none now.
  Rows unmatched(uint32_t port) const { return unmatched_[port]; }
  // Makes the output show these rows as they stand.
  void Show(uint32_t port, Rows rows);

  // Emits all that the output has of an intake.
  static void Replay(const OuterPlan& plan, const OuterSides& sides, IntakeId intake, Emit emit);

 private:
  void Withdraw(uint32_t port);
  void TakeBack(uint32_t port);
  void AddLeft(uint64_t step);
  void AddRight(uint64_t step);
  void Match(const OuterSides::Pairs& pairs);
  void Unmatch(const OuterSides::Pairs& pairs);
  void RetireSettled();
  // Of the leaving rows of the right, one for each key that has no others.
  std::vector<RowId> LastOfTheirKeys() const;

  const OuterPlan& plan_;
  OuterSides& sides_;
  Emit emit_;
  Fail fail_;
  std::array<std::vector<RowId>, 2> unmatched_;
  std::vector<RowId> settled_;  // Rows of the left that need not be found again.
  size_t retired_ = 0;          // How many of those are hidden already.
};

}  // namespace weir
