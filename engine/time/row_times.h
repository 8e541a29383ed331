// The event times of a chunk's rows, and why a row's time may not do.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "queries/plan.h"
#include "stems/operator.h"

namespace weir {

// Collects the event time of each row of a chunk, on the worker that decodes it.
class RowTimes {
 public:
  // Stands for a time that is NULL or infinite.
  static constexpr int64_t kNoTime = kEndOfTime;

  // Enough to tell, for most chunks, that no row is late.
  struct Spread {
    int64_t oldest = kEndOfTime;
    int64_t newest = kBeginningOfTime;
    uint64_t disorder = 0;  // The most by which a row is older than one before it.
  };

  // SetUpTime has seen `stream`.
  void Append(const StreamDefinition& stream, const Batch& batch);
  void Clear();

  bool has_rows() const { return has_rows_; }
  // Empty if the stream has no event time.
  std::span<const int64_t> times() const { return times_; }
  const Spread& spread() const { return spread_; }

 private:
  std::vector<int64_t> times_;
  Spread spread_;
  bool has_rows_ = false;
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

}  // namespace weir
