// What every stateful operator is to the shards that run it.
//
// One Operator serves all queries of one shape. Each use of it is a member, and rows carry their
// member as one more column. Its state is split by key into one SteM for each shard.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/bytes.h"
#include "core/columns/batch.h"

namespace weir {

// Both are small and dense within one operator, and are reused once their state is forgotten. Rows
// come in under an intake and go out under a member. Only windows and monitors let several members
// share an intake; elsewhere a member and its intake have the same number.
using IntakeId = uint32_t;
using MemberId = uint32_t;

// Times are microseconds since 1970.
inline constexpr int64_t kBeginningOfTime = std::numeric_limits<int64_t>::min();
inline constexpr int64_t kEndOfTime = std::numeric_limits<int64_t>::max();

// Rows that are added or taken back. A view. A row that is taken back was added before, with
// exactly the same values.
struct Changes {
  int diff(uint32_t row) const { return diffs.empty() ? 1 : diffs[row]; }

  Batch rows;
  std::span<const uint32_t> owners;  // The intake or member of each row.
  std::span<const int8_t> diffs;     // 1 or -1 for each row. Empty if all are 1.
  uint32_t port = 0;                 // Which input of a join they come in by.
};

// Takes from 1 to kBatchRows changes, and keeps no view of them. Variable-length values must be
// readable for Arena::kPadding bytes past their end. A value may be an error.
using Emit = absl::FunctionRef<void(const Changes&)>;

// Says that an operator's own expression has failed on a row of this member.
using Fail = absl::FunctionRef<void(MemberId, RowState)>;

struct OperatorInput {
  std::vector<Type> types;
  uint32_t keys = 0;
  bool retracts = false;  // Whether rows are ever taken back.
};

// The time of one step, as one operator sees it.
struct StepTime {
  // What waits for a time up to and including this one is complete.
  int64_t frontier() const { return ended ? kEndOfTime : closed.value_or(watermark); }

  // No row of a later step is older than this. Rows of this step may be. It never decreases.
  int64_t watermark = kBeginningOfTime;
  bool ended = false;  // No row at all follows this step.
  int64_t clock = 0;   // When the step was admitted. It never decreases.
  uint64_t step = 0;   // Its number. A query that starts at epoch n sees the steps from n on.
  // The frontier, while the end of the input is spread over several steps.
  std::optional<int64_t> closed;
};

// One shard of one operator's state, used by one thread at a time.
//
// It is a state machine: what it emits, and in which order, follows from the calls that it has had.
// It depends on no address or hash order, and is the same after Save and Load.
class Stem {
 public:
  virtual ~Stem() = default;

  // For an operator with no key, on the shard that will get the intake's rows, before any of them.
  virtual void Start(IntakeId /*intake*/) {}
  // Any number of rows, in arrival order. No value is an error, and no row is late. A step makes
  // any number of these calls, and then one of Advance. With no clock, several steps may count as
  // one.
  virtual void Insert(const Changes& changes) = 0;
  // Emits what the step has changed, netted for each key, and a retraction before its replacement.
  // Called only for a step that brought this SteM something, reached due(), or ended the input.
  virtual void Advance(const StepTime& time, Emit emit) = 0;
  // Called after each Advance.
  virtual void TakeFailures(Fail /*fail*/) {}
  // The lowest watermark at which Advance may have work without new rows.
  virtual int64_t due() const { return kEndOfTime; }

  // The rest is called between steps.

  // An operator whose output changes emits, as additions, the rows that a member has now.
  virtual void Replay(MemberId /*member*/, Emit /*emit*/) const {}
  // Frees the state of intakes that were dropped. They are sorted.
  virtual void Forget(std::span<const IntakeId> intakes) = 0;

  // The memory that it holds, spare capacity included. Takes constant time.
  virtual size_t bytes() const = 0;
  // Adds to each intake's entry about what its state takes. May walk all of the state.
  virtual void Measure(std::span<size_t> bytes_by_intake) const = 0;

  virtual void Save(ByteWriter& out) const = 0;
  // Into a new SteM, whose operator has been through the same changes of members.
  virtual void Load(ByteReader& in) = 0;
};

// Its members change only between steps. During steps, all of its SteMs read it.
class Operator {
 public:
  virtual ~Operator() = default;

  // It must be cheap to make, and small while it is empty.
  virtual std::unique_ptr<Stem> MakeStem() const = 0;
};

}  // namespace weir
