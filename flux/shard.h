// One shard of the state of every station at one stage.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "flux/closing.h"
#include "flux/exchange.h"
#include "stems/station.h"

namespace weir {

// The time of a step, the same for every shard.
struct Moment {
  uint64_t step = 0;
  int64_t clock = 0;
  bool ended = false;
  std::optional<Closing> closing;
  uint32_t backlog = 0;    // The rows of the step's input, if they are so many that more must wait.
  bool continues = false;  // In a backlog: every SteM takes this step as one with the next.
  std::vector<std::pair<ClockId, int64_t>> watermarks;  // Of the clocks that have moved.
  std::vector<bool> late;  // By place in the step's input. Empty if no row is.
};

// A state machine, used by one thread at a time. A step costs it nothing for a station that has no
// rows here and no timer due.
//
// A few rows can change much of a result, such as a total that every row shows. While there is a
// backlog, a SteM that has emitted far more than it was given rests for about as much input, and
// takes those steps as one. The first step with no backlog ends every rest.
class Shard {
 public:
  using Output = absl::FunctionRef<void(const Station&, const Changes&)>;

  using OnFailure = absl::FunctionRef<void(const Station&, MemberId, RowState)>;

  // A step is any number of these two calls, and then one of Advance.
  void Start(const Station& station, IntakeId intake);
  void Receive(const Outbox& outbox, const Outbox::Delivery& delivery, const Moment& moment);
  void Advance(const Moment& moment, uint32_t stage, Output output, OnFailure on_failure);
  // The first time after `time` that anything waits for.
  int64_t FirstDueAfter(int64_t time) const;

  // Null if the station has no state here.
  const Stem* Find(const Station& station) const;
  // As those of a StateKeeper.
  void Update(const Station& station, std::span<const IntakeId> dropped);
  void Drop(const Station& station);
  void Load(const Station& station, ByteReader& in);

  size_t bytes() const { return bytes_; }
  uint64_t emitted() const { return emitted_; }  // Rows, ever.

 private:
  struct Resident {
    const Station* station = nullptr;
    std::unique_ptr<Stem> stem;
    size_t bytes = 0;
    int64_t due = kEndOfTime;
    uint64_t received = 0;     // Rows, since it last advanced.
    uint64_t rests_until = 0;  // In rows of backlog.
    bool active = false;
  };
  struct Timers {
    int64_t watermark = kBeginningOfTime;
    int64_t before_closing = kBeginningOfTime;  // The watermark, until the input ended.
    absl::btree_set<std::pair<int64_t, StationId>> due;
  };

  Resident& ResidentOf(const Station& station);
  Stem& Activate(Resident& resident);
  void ActivateUpTo(const Timers& timers, int64_t time);
  void ActivateClosing(int64_t frontier);
  void Advance(Resident& resident, StepTime time, bool may_rest, Output output);
  Timers& TimersOf(ClockId clock);
  void Record(Resident& resident, size_t bytes, int64_t due);

  absl::node_hash_map<StationId, Resident> residents_;
  std::vector<Timers> timers_;
  std::vector<Resident*> active_;
  size_t bytes_ = 0;
  uint64_t emitted_ = 0;
  uint64_t backlog_seen_ = 0;
  uint64_t last_rest_ends_ = 0;

  Changes received_;
  std::vector<uint32_t> on_time_;
  Arena arena_;
};

}  // namespace weir
