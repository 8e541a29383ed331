// The watermarks of every partition and stream, and which rows are late.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "engine/time/arrival.h"
#include "engine/time/row_times.h"
#include "engine/time/stream_time.h"
#include "engine/time/time_rules.h"
#include "queries/plan.h"

namespace weir {

// A state machine: it reads no clock. Advance is called in the order of the steps, one at a time.
// Any thread may call the const members meanwhile.
class Watermarks {
 public:
  // SetUpTime has seen `stream`, which must stay where it is.
  void AddStream(const StreamDefinition& stream);
  void DropStream(const StreamDefinition& stream);

  struct Passage {
    std::vector<LateRow> late;  // In order.
    // The streams whose watermarks rose, by name. Those with no event time are never among them:
    // their clock is Clock::Kind::kArrival, which rises with every step.
    std::vector<const StreamDefinition*> moved;
  };
  // `times` are those of the arrival's chunk.
  Passage Advance(const Arrival& arrival, const RowTimes& times);

  // All four are kBeginningOfTime at first.
  int64_t watermark(const StreamDefinition& stream) const;
  int64_t newest(const StreamDefinition& stream) const;
  int64_t newest(const Partition& partition) const;
  int64_t clock() const;

  // One for each stream whose watermark waits for a partition.
  std::vector<Holder> holders() const;
  // Those that have a watermark and have not ended.
  std::vector<Partition> partitions() const;

  void Save(ByteWriter& out) const;
  // The same streams have been added.
  void Load(ByteReader& in);

 private:
  // Null for a stream that has been dropped.
  StreamTime* Touch(std::string_view name);

  mutable std::mutex mutex_;
  std::map<std::string_view, StreamTime> streams_;
  // Those that the step has touched. Between steps, those that the clock alone may move.
  std::map<std::string_view, StreamTime*> unsettled_;
  int64_t clock_ = kBeginningOfTime;
};

}  // namespace weir
