// One shard of the state of every station at one stage.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "flux/exchange.h"
#include "stems/station.h"

namespace weir {

// The time of a step, the same for every shard.
struct Moment {
  uint64_t step = 0;
  int64_t clock = 0;
  bool ended = false;
  std::vector<std::pair<ClockId, int64_t>> watermarks;  // Of the clocks that have moved.
  std::vector<bool> late;  // By place in the step's input. Empty if no row is.
};

// A state machine, used by one thread at a time. A step costs it nothing for a station that has no
// rows here and no timer due.
class Shard {
 public:
  using Output = absl::FunctionRef<void(const Station&, const Changes&)>;

  using OnFailure = absl::FunctionRef<void(const Station&, MemberId, RowState)>;

  // A step is any number of these two calls, and then one of Advance.
  void Start(const Station& station, IntakeId intake);
  void Receive(const Outbox& outbox, const Outbox::Delivery& delivery, const Moment& moment);
  void Advance(const Moment& moment, Output output, OnFailure on_failure);

  // Null if the station has no state here.
  const Stem* Find(const Station& station) const;
  // As those of a StateKeeper.
  void Update(const Station& station, std::span<const IntakeId> dropped);
  void Drop(const Station& station);
  void Load(const Station& station, ByteReader& in);

  size_t bytes() const { return bytes_; }

 private:
  struct Resident {
    const Station* station = nullptr;
    std::unique_ptr<Stem> stem;
    size_t bytes = 0;
    int64_t due = kEndOfTime;
    bool active = false;
  };
  struct Timers {
    int64_t watermark = kBeginningOfTime;
    absl::btree_set<std::pair<int64_t, StationId>> due;
  };

  Resident& ResidentOf(const Station& station);
  Stem& Activate(Resident& resident);
  void ActivateDue(const Moment& moment);
  Timers& TimersOf(ClockId clock);
  void Record(Resident& resident, size_t bytes, int64_t due);

  absl::node_hash_map<StationId, Resident> residents_;
  std::vector<Timers> timers_;
  std::vector<Resident*> active_;
  size_t bytes_ = 0;

  Changes received_;
  std::vector<uint32_t> on_time_;
  Arena arena_;
};

}  // namespace weir
