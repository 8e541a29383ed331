// The watermarks of every partition and stream, and which rows are late.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "engine/time/arrival.h"
#include "queries/plan.h"

namespace weir {

// Adds the hidden column _time to a stream with no event time, and gives the time column its clock.
// `stream` must stay where it is.
void SetUpTime(StreamDefinition& stream);

// Collects the event time of each row of a chunk, on the worker that decodes it.
class RowTimes {
 public:
  void Append(const StreamDefinition& stream, const Batch& batch);
  void Clear();
};

// A row that misses whatever waits on time.
struct LateRow {
  enum class Reason : uint8_t { kBehindWatermark, kInTheFuture, kNoTime };

  uint32_t row = 0;  // Counted through the chunk.
  Reason reason = Reason::kBehindWatermark;
  int64_t time = 0;
  int64_t bound = 0;  // The watermark, or the limit on the future, that it broke.
};
std::string Describe(const LateRow& late);

// A state machine: it reads no clock. Advance is called in the order of the steps, one at a time.
class Watermarks {
 public:
  void AddStream(const StreamDefinition& stream);
  void DropStream(const StreamDefinition& stream);

  struct Passage {
    std::vector<LateRow> late;                   // In order.
    std::vector<const StreamDefinition*> moved;  // The streams whose watermarks rose.
  };
  Passage Advance(const Arrival& arrival, const RowTimes& times);

  // Both are kBeginningOfTime at first.
  int64_t watermark(const StreamDefinition& stream) const;
  int64_t newest(const StreamDefinition& stream) const;

  void Save(ByteWriter& out) const;
  // The same streams have been added.
  void Load(ByteReader& in);
};

}  // namespace weir
