// The rows that are younger than some age: each is added when it comes, and waits in a queue for
// the watermark at which it is taken back.
#include <algorithm>
#include <memory>
#include <vector>

#include "core/types/interval.h"
#include "core/types/time/calendar.h"
#include "core/types/time/shift.h"
#include "stems/change_buffer.h"
#include "stems/held/per_member.h"
#include "stems/held/row_log.h"
#include "stems/held/row_order.h"
#include "stems/held/timers.h"
#include "stems/rows/queue_stem.h"
#include "stems/specs.h"

namespace weir {
namespace {

// Whether a row is in the result, and the watermark at which that changes, or kEndOfTime.
struct Standing {
  bool live = false;
  int64_t until = kEndOfTime;
};

// `watermark - age` does not always rise with the watermark: a month before 29, 30 and 31 March is
// each time the whole of 28 February. A row can so come back for a part of up to three more days.
// It is live while `watermark - age` < `bound`.
Standing StandingByMonths(int64_t bound, Interval age, int64_t watermark) {
  // How far into a day the row stays live.
  const auto live_for = [&](int64_t day) {
    return bound - ShiftMicros(day * kMicrosPerDay, age, -1);
  };
  int64_t day = DayOf(watermark);
  if (TimeOfDay(watermark) >= live_for(day)) {
    const bool returns = day < DayOf(kLastMicros) && live_for(day + 1) > 0;
    return {false, returns ? (day + 1) * kMicrosPerDay : kEndOfTime};
  }
  // Undoing the subtraction misses the last day by no more than months differ in length.
  const auto in_range = [](__int128 time) {
    return static_cast<int64_t>(std::clamp<__int128>(time, kFirstMicros, kLastMicros));
  };
  const int64_t undone = in_range(ShiftMicros(bound, {age.micros, age.days}, 1));
  day = std::max(day, DayOf(in_range(ShiftMicros(undone, {.months = age.months}, 1))) - 4);
  for (; day <= DayOf(kLastMicros); ++day) {
    if (const __int128 micros = live_for(day); micros < kMicrosPerDay) {
      return {true, (day * kMicrosPerDay) + static_cast<int64_t>(std::max<__int128>(micros, 0))};
    }
  }
  return {true, kEndOfTime};
}

Standing StandingOf(int64_t time, const Expiry& spec, int64_t watermark) {
  if (time == kEndOfTime) return {true, kEndOfTime};
  if (time == kBeginningOfTime) {
    const bool live = spec.inclusive && watermark == kBeginningOfTime;
    return {live, live ? kBeginningOfTime + 1 : kEndOfTime};
  }
  const int64_t bound = time + (spec.inclusive ? 1 : 0);
  if (spec.age.months != 0) {
    if (watermark < kFirstMicros) return {true, kFirstMicros};
    return StandingByMonths(bound, spec.age, std::min(watermark, kLastMicros));
  }
  const int64_t expires = std::max(DueAt(bound + TotalMicros(spec.age)), kBeginningOfTime + 1);
  return watermark < expires ? Standing{true, expires} : Standing{};
}

struct ExpiryOperator final : PlainOperator {
  ExpiryOperator(const Expiry& spec, const OperatorInput& input)
      : types(input.types), layout(types), time(spec.time) {}

  void AddMember(MemberId member, const OperatorSpec& spec, int64_t /*newest*/) override {
    members.Set(member, std::get<Expiry>(spec));
  }
  std::unique_ptr<Stem> MakeStem() const override;

  std::vector<Type> types;
  RowLayout layout;
  uint32_t time;
  PerMember<Expiry> members;
};

// An item's note is whether its row is live.
class ExpiryStem final : public QueueStem {
 public:
  explicit ExpiryStem(const ExpiryOperator& op) : op_(op) {}

  void Insert(const Changes& changes) override {
    const Vector& times = changes.rows.columns[op_.time];
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      if (TimeAt(times, row)) arrivals_.Append(changes.rows, row, changes.owners[row]);
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    const int64_t watermark = std::min(time.watermark, kAtEnd - 1);
    ChangeBuffer out(op_.types, emit);
    for (; queue().due() <= watermark; queue().Pop()) Review(queue().front(), watermark, out);
    for (int64_t i = 0; i < arrivals_.limit(); ++i) {
      Review({.owner = arrivals_.note(i), .row = arrivals_.row(i)}, watermark, out);
    }
    arrivals_ = {};
    queue().Seal();
    out.Flush();
  }

  void Replay(MemberId member, Emit emit) const override {
    // Sorted, so that the order does not depend on how the queue has laid them out.
    std::vector<std::pair<int64_t, std::string_view>> rows;
    queue().ForEach([&](const TimeQueue::Item& item) {
      if (item.owner == member && item.note != 0) rows.emplace_back(TimeOf(item.row), item.row);
    });
    std::ranges::sort(rows);
    ChangeBuffer out(op_.types, emit);
    for (const auto& [time, row] : rows) {
      out.Begin(member, 1);
      out.AddPacked(row, op_.types.size());
    }
    out.Flush();
  }

 private:
  int64_t TimeOf(std::string_view row) const {
    return op_.layout.At(row, op_.time).As<Timestamp>().micros;
  }

  void Review(const TimeQueue::Item& item, int64_t watermark, ChangeBuffer& out) {
    const auto [live, until] = StandingOf(TimeOf(item.row), op_.members[item.owner], watermark);
    if (live != (item.note != 0)) {
      out.Begin(item.owner, live ? 1 : -1);
      out.AddPacked(item.row, op_.types.size());
    }
    if (live || until != kEndOfTime) queue().Push({until, item.owner, item.row, live ? 1 : 0});
  }

  const ExpiryOperator& op_;
  RowLog<IntakeId> arrivals_;  // Of this step.
};

std::unique_ptr<Stem> ExpiryOperator::MakeStem() const {
  return std::make_unique<ExpiryStem>(*this);
}

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const Expiry& spec, const OperatorInput& input) {
  return std::make_unique<ExpiryOperator>(spec, input);
}

}  // namespace weir
