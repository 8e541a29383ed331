// Moves a SteM on in time: closes slices, puts windows together and frees what is past.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "stems/windows/average_screen.h"
#include "stems/windows/panes.h"
#include "stems/windows/window_output.h"
#include "stems/windows/window_state.h"

namespace weir::windows {

// Lives for one call of Advance.
class Closer {
 public:
  Closer(WindowState& state, Emit emit)
      : state_(state),
        cells_(state.cells),
        tally_(state.pool, cells_.input()),
        output_(cells_, state.pool, emit) {}

  // Does all that waits for a time up to and including this one, in order of time.
  void AdvanceTo(int64_t frontier);

 private:
  using Closing = WindowState::Closing;

  // The states of closing slices whose estimates of one aggregate some screen reads.
  struct Readings {
    std::vector<StateId> states;
    std::vector<double> estimates;
    size_t taken = 0;
  };

  void Close(std::span<const Closing> slices);
  void Estimate(std::span<const Closing> slices);
  void EmitWhole(const Closing& slice, const Cell& cell);
  void Keep(const Closing& slice, const Cell& cell);
  void RaiseForRow(const WindowState::Alarm& alarm, const Cell& cell);
  void Raise(const WindowState::Alarm& alarm, const Cell& cell, int64_t time,
             const std::optional<AverageScreen>& second_look = std::nullopt);
  // Sees to it that the view puts together each window that holds `time` and has yet to end.
  void Wake(GroupId group, const Audience::Watcher& watcher, int64_t time);
  void Fire(std::span<const WindowState::Firing> firings);
  void Fire(const WindowState::Firing& firing);
  void Fold(GroupId group, Run& run);
  void FoldAll(GroupId group, const Cell& cell);

  void Tidy(std::span<const GroupId> groups);
  void FlushIfFull();
  void Flush();

  WindowState& state_;
  const Cells& cells_;
  Tally tally_;

  WindowOutput output_;
  int64_t now_ = kBeginningOfTime;
  std::vector<Readings> readings_;  // By aggregate.
  std::vector<GroupId> crowded_;    // Groups that keep too many closed slices.
  size_t folds_ = 0;                // Since the last flush.
};

}  // namespace weir::windows
