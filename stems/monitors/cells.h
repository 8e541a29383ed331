// How the members of a MonitorOperator share their work. All of its SteMs read this.
//
// A cell's lanes, floors and meters are laid out before its first step, and its groups' state is
// numbered by them. After that they only fall out of use.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stems/held/timers.h"
#include "stems/monitors/meter.h"
#include "stems/monitors/monitor_operator.h"
#include "stems/windows/ladder.h"

namespace weir::monitors {

// Numbers of aggregates.
using AggregateIds = absl::InlinedVector<uint32_t, 4>;

// The members of a cell that have one age.
struct Lane {
  // The watermark at which a row leaves it. It does not fall as the time rises.
  int64_t ExpiryOf(int64_t time) const {
    const int grace = age.inclusive ? 1 : 0;
    if (time == kEndOfTime) return kEndOfTime;
    if (time == kBeginningOfTime) return kBeginningOfTime + grace;
    return DueAt(__int128{time} + age.micros + grace);
  }

  MonitorMember::Age age;
  uint32_t members = 0;
};

// A member, as its cell has it.
struct Seat {
  // All of its demands that guard one aggregate from one side. Values are times `sign`.
  struct Guard {
    // Whether both are surely on the same side of each threshold.
    bool Confuses(double a, double b) const;

    uint32_t aggregate = 0;
    int sign = 1;
    double loosest = 0;                  // It leaves room for rounding.
    absl::btree_set<double> thresholds;  // For as long as the seat has `sees_only_guards`.
  };

  MemberId member = 0;
  uint32_t lane = 0;
  uint32_t floor = 0;
  uint32_t version = 0;  // The cell's, when its demands last grew.
  bool gone = false;
  bool unguarded = false;        // Some demand has no guard.
  bool sees_only_guards = true;  // Every demand does.
  bool sleepless = false;        // Meters do not watch all of its demands.
  // The column of a maximum or minimum that is its only guard, if rows expire. Values that would
  // not pass need not be given to that aggregate.
  std::optional<uint32_t> peak_column;
  AggregateIds aggregates;
  absl::InlinedVector<Guard, 1> guards;
  windows::Rung rung = 0;
  std::string needs;
};

struct Cell {
  // Nothing if the row is in no member's range.
  std::optional<uint32_t> FloorOf(const Batch& rows, uint32_t row) const;

  uint32_t version = 0;  // Rises when demands grow while it is under way.
  uint32_t floors = 1;
  uint32_t tallies = 0;  // Of all meters.
  uint32_t members = 0;
  absl::InlinedVector<Lane, 2> lanes;
  std::vector<Meter> meters;
  std::vector<SeatId> sleepless;
  std::optional<windows::Ladder> ladder;
  windows::Rungs rungs;     // By floor.
  AggregateIds aggregates;  // Of all seats.
  std::vector<Seat> seats;
  bool laid_out = false;
};

class Cells {
 public:
  struct Place {
    IntakeId intake = 0;
    SeatId seat = 0;
  };

  Cells(const OperatorInput& input, bool rows_expire);

  // As in MonitorOperator.
  void AddColumn(Type type) { input_.push_back(type); }
  void AddAggregate(const AggregateCall& call) { calls_.push_back(call); }
  void AddMember(MemberId id, const MonitorMember& member);
  void AddDemand(MemberId id, const MonitorMember::Demand& demand, bool under_way);
  void DropMember(MemberId id);
  void Settle();

  bool rows_expire() const { return rows_expire_; }
  std::span<const Type> input() const { return input_; }
  std::span<const Type> key_types() const { return key_types_; }
  const std::deque<AggregateCall>& calls() const { return calls_; }
  const Cell& operator[](IntakeId intake) const { return *cells_[intake]; }
  Place PlaceOf(MemberId member) const { return places_[member]; }

 private:
  void LayOut(Cell& cell) const;
  void LayOutMeters(Cell& cell) const;

  bool rows_expire_;
  std::vector<Type> input_;
  std::vector<Type> key_types_;
  std::deque<AggregateCall> calls_;
  std::vector<std::unique_ptr<Cell>> cells_;  // By intake.
  std::vector<Place> places_;                 // By member.
  std::vector<IntakeId> unsettled_;
};

}  // namespace weir::monitors
