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

// `column` and `spread` are copies, so that the compiler can keep them in registers.
template <typename T>
RowTimes::Spread CopyTimes(const Vector column, RowTimes::Spread spread, std::span<int64_t> times) {
  for (uint32_t row = 0; row < times.size(); ++row) {
    const int64_t time =
        column.state(row) == RowState::kValue ? TimeOf(column.Get<T>(row)) : RowTimes::kNoTime;
    times[row] = time;
    spread.oldest = std::min(spread.oldest, time);
    spread.newest = std::max(spread.newest, time);
    spread.disorder = std::max(spread.disorder,
                               static_cast<uint64_t>(spread.newest) - static_cast<uint64_t>(time));
  }
  return spread;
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
  auto* copy = CopyTimes<TimestampTz>;
  if (column.type().id == TypeId::kTimestamp) copy = CopyTimes<Timestamp>;
  if (column.type().id == TypeId::kDate) copy = CopyTimes<Date>;
  spread_ = copy(column, spread_, std::span(times_).last(batch.size));
}

void RowTimes::Clear() {
  times_.clear();
  spread_ = {};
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
