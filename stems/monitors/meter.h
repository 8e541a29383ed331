// Shows that guards cannot pass, with a few additions of doubles for each row and no exact state.
//
// A meter reads one column for any number of guards. Counts, sums and averages follow from tallies,
// of which a group has one for each guard: of the rows that are in its range but not in the next.
// A maximum can rise, or a minimum fall, past a threshold only by a new row, which takes no tally.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "stems/aggregates/aggregate.h"
#include "stems/monitors/row_store.h"

namespace weir::monitors {

// Numbers the members of a cell. It is not reused.
using SeatId = uint32_t;

struct Tally {
  double sum = 0;
  double travel = 0;  // The magnitudes that `sum` has had, added up. It bounds the rounding error.
  int64_t count : 63 = 0;
  // Whether it has had a value that may make an aggregate fail, or not be finite, since it was
  // empty.
  uint64_t wild : 1 = 0;
};

class Meter {
 public:
  // What is compared with a guard's threshold.
  enum class Reading : uint8_t { kCount, kSum, kMean, kPeak };
  // Guards with equal sources can share a meter.
  struct Source {
    auto operator<=>(const Source&) const = default;

    uint32_t lane = 0;
    std::optional<uint32_t> column;
    std::optional<uint32_t> filter;
    int peak_sign = 0;  // 0 if it has tallies.
  };
  struct Watch {
    double threshold = 0;  // Times `sign`.
    SeatId seat = 0;
    uint32_t floor = 0;
    uint32_t guard = 0;  // Of the seat.
    Reading reading = Reading::kCount;
    int8_t sign = 1;
  };

  // Nothing if no meter can bound the aggregate from that side.
  static std::optional<Reading> ReadingFor(const AggregateCall& call, bool above);

  // The watches are by rising floor, and every floor of the cell is below `floors`.
  Meter(const Source& source, std::span<const Watch> watches, uint32_t floors);

  // `threshold_of` gives a watch's new threshold.
  template <typename ThresholdOf>
  void Retune(ThresholdOf threshold_of) {
    loosest_ = std::numeric_limits<double>::infinity();
    for (Watch& watch : watches_) {
      watch.threshold = threshold_of(watch);
      loosest_ = std::min(loosest_, watch.threshold);
    }
  }

  void Prefetch() const;
  uint32_t lane() const { return source_.lane; }
  // How many a group has for it.
  size_t tallies() const { return source_.peak_sign == 0 ? watches_.size() : 0; }

  // Follows a group through a step, and appends the seats whose guards may now pass. It may leave
  // out those whose guards passed before the step.
  void Update(const Batch& store, Entries added, Entries removed, std::span<Tally> tallies,
              std::vector<SeatId>& alarms) const;

 private:
  // Calls `visit` with the last watch that takes the row, and its value, which is NaN if wild.
  template <typename Visit>
  void ForEachValue(const Batch& store, Entries rows, Visit visit) const;
  uint32_t WatchesTaking(uint32_t floor) const;
  void CheckTallies(std::span<const Tally> tallies, std::vector<SeatId>& alarms) const;
  void CheckPeaks(const Batch& store, Entries added, std::vector<SeatId>& alarms) const;

  Source source_;
  double loosest_ = 0;
  absl::InlinedVector<Watch, 1> watches_;
  absl::InlinedVector<uint32_t, 4> taking_;  // WatchesTaking by floor, unless that is too sparse.
};

}  // namespace weir::monitors
