// Takes one SteM through a step. Only groups that get or lose rows are visited.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/arena.h"
#include "stems/monitors/monitor_state.h"

namespace weir::monitors {

// Lives from the step's first call to its Advance. The methods are those of Stem.
class MonitorStep {
 public:
  explicit MonitorStep(MonitorState& state) : state_(state) { state.Follow(); }

  void Start(IntakeId intake);
  void Insert(const Changes& changes);
  void Advance(int64_t watermark, Emit emit);

 private:
  struct Visit {
    GroupId group = 0;
    uint32_t rows = 0;  // That arrive.
    bool starts = false;
    const Cell* cell = nullptr;
  };
  struct Arrival {
    Entry row;
    uint32_t visit = 0;
  };
  // What happens to a seat that is awake. With no rows, it has just woken.
  struct Update {
    GroupId group = 0;
    Awake* awake = nullptr;
    const Seat* seat = nullptr;
    Entries added;
    Entries removed;
  };

  uint32_t VisitOf(GroupId group);
  std::vector<Entry> ArrivalsByVisit() const;
  // Asks for what the next few visits will read, a level of pointers at a time.
  void Prefetch(std::span<const Visit> next) const;
  // Returns whether the group has updates.
  bool Run(const Visit& visit, Entries added, int64_t watermark);
  void CatchUp(GroupId id, const Cell& cell);
  void Keep(Group& group, const Cell& cell, Entries added, int64_t watermark);
  void ReadMeters(Group& group, const Cell& cell, Entries added, bool starts);
  // Wakes those of `alarms_` that sleep, and leaves only them in it, sorted.
  void WakeAlarmed(GroupId id, const Cell& cell);
  void Apply(std::span<const Update> updates, Emit emit);
  void Leave(GroupId id);

  MonitorState& state_;
  std::vector<Visit> visits_;
  std::vector<Arrival> arrivals_;
  std::vector<Update> updates_;
  std::vector<Entries> expired_;  // Of the group that is being visited, by lane.
  std::vector<SeatId> alarms_;
  Arena arena_;
};

}  // namespace weir::monitors
