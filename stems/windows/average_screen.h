// A second look at a held row that has raised an alarm for an average.
//
// An average reaches a threshold when the rows' excesses over it add up to zero or more. At the
// first row of a window where their running total does, so does every run of rows that ends there.
// So a row matters only if the rows just before it, back to the start of its pane, never outweigh
// it. In a busy group they nearly always do, within a step or two.
#pragma once

#include <cstdint>
#include <optional>

#include "stems/windows/cells.h"

namespace weir::windows {

// Views the held rows.
class AverageScreen {
 public:
  // Nothing unless the screen guards an average of plain numbers that the rows hold.
  static std::optional<AverageScreen> For(const Cell& cell, uint32_t screen, const Cells& cells,
                                          const HeldRows& held, int64_t time);

  // False if no window of the member can first reach its threshold at this time.
  bool MayReach(const Seat& seat, int64_t pane_start) const;

 private:
  double ValueOf(const Word* row) const;

  const Screen* screen_ = nullptr;
  const Word* first_ = nullptr;
  const Word* end_ = nullptr;  // Of the rows up to and including `time_`.
  int64_t time_ = 0;
  uint32_t stride_ = 0;
  uint32_t offset_ = 0;
  TypeId type_ = TypeId::kUnknown;
  bool ranged_ = false;
};

}  // namespace weir::windows
