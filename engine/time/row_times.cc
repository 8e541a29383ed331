#include "engine/time/row_times.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/types/datetime.h"

namespace weir {
namespace {

int64_t TimeOf(AnyTimestamp auto time) { return IsFinite(time) ? time.micros : RowTimes::kNoTime; }

int64_t TimeOf(Date date) {
  const RowResult<Timestamp> midnight = Midnight<Timestamp>(date);
  return midnight ? TimeOf(*midnight) : RowTimes::kNoTime;
}

// `column` is a copy, so that the compiler need not read it again after each store.
template <typename T>
void CopyTimes(const Vector column, std::span<int64_t> times) {
  for (uint32_t row = 0; row < times.size(); ++row) {
    times[row] =
        column.state(row) == RowState::kValue ? TimeOf(column.Get<T>(row)) : RowTimes::kNoTime;
  }
}

std::string Spell(int64_t micros) {
  std::string text;
  AppendText(TimestampTz{micros}, text);
  return text;
}

}  // namespace

void RowTimes::Append(const StreamDefinition& stream, const Batch& batch) {
  has_rows_ = has_rows_ || batch.size > 0;
  const std::vector<ClockPtr>& clocks = stream.traits.clocks;
  const auto clock = std::ranges::find_if(
      clocks, [](const ClockPtr& one) { return one && one->kind == Clock::Kind::kStream; });
  if (clock == clocks.end()) return;

  const Vector& column = batch.columns[clock - clocks.begin()];
  times_.resize(times_.size() + batch.size);
  const std::span<int64_t> added = std::span(times_).last(batch.size);
  if (column.type().id == TypeId::kDate) return CopyTimes<Date>(column, added);
  if (column.type().id == TypeId::kTimestamp) return CopyTimes<Timestamp>(column, added);
  CopyTimes<TimestampTz>(column, added);
}

void RowTimes::Clear() {
  times_.clear();
  has_rows_ = false;
}

std::string Describe(const LateRow& late) {
  if (late.reason == LateRow::Reason::kNoTime) return "its event time is NULL or infinite";
  return fmt::format("its event time, {}, is {}, {}", Spell(late.time),
                     late.reason == LateRow::Reason::kInTheFuture
                         ? "past the limit that max_future sets"
                         : "behind the watermark",
                     Spell(late.bound));
}

}  // namespace weir
