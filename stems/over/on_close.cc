// OVER on partitions that are complete at a known time: each is held, then sorted and run once.
#include <memory>
#include <vector>

#include "stems/held/keyed_states.h"
#include "stems/over/modes.h"
#include "stems/over/over_pass.h"
#include "stems/over/sorting.h"

namespace weir {
namespace {

// How many rows ahead of their turn they are fetched into the cache.
constexpr size_t kLookAhead = 16;

class OnCloseStem final : public Stem {
 public:
  explicit OnCloseStem(const OverPlan& plan) : plan_(plan), held_(plan.key_types()) {}

  void Insert(const Changes& changes) override {
    thread_local std::vector<GroupId> groups;
    groups.resize(changes.rows.size);
    held_.FindOrAdd(changes, groups);
    const std::optional<uint32_t> time = plan_.spec.time;
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      held_.Update(groups[row], [&](Rows& rows) { rows.Append(changes.rows, row, 0); });
      held_.timers().WakeBy(groups[row], time ? DuePast(changes.rows.columns[*time], row) : kAtEnd);
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    if (held_.due() > time.frontier()) return;
    FrameAggregates aggregates(plan_);
    OverPass pass(plan_, aggregates, emit);
    std::vector<SortedRow> order;
    OverPartition partition;
    while (const std::optional<GroupId> group = held_.timers().Fire(time.frontier())) {
      const MemberId member = held_.intake(*group);
      const Rows& rows = held_[*group];
      SortRows(rows, plan_.order, false, order);
      partition.rows.ReserveFor(rows);
      for (size_t i = 0; i < order.size(); ++i) {
        if (i + kLookAhead < order.size())
          __builtin_prefetch(rows.row(order[i + kLookAhead].number).data());
        pass.Append(partition, rows.row(order[i].number));
      }
      held_.Erase(*group);
      pass.Close(partition, member);
    }
    held_.Shrink();
    pass.Flush();
  }

  int64_t due() const override { return held_.due(); }
  void Forget(std::span<const IntakeId> intakes) override { held_.Forget(intakes); }
  size_t bytes() const override { return held_.bytes(); }
  void Measure(std::span<size_t> bytes_by_intake) const override { held_.Measure(bytes_by_intake); }
  void Save(ByteWriter& out) const override {
    held_.Save(out, [&](const Rows& rows) { rows.Save(out); });
  }
  void Load(ByteReader& in) override {
    held_.Load(in, [&](IntakeId, Rows& rows) { rows.Load(in); });
  }

 private:
  using Rows = RowLog<uint8_t>;  // The notes are not used.

  const OverPlan& plan_;
  KeyedStates<Rows> held_;
};

}  // namespace

std::unique_ptr<Stem> MakeOnCloseStem(const OverPlan& plan) {
  return std::make_unique<OnCloseStem>(plan);
}

}  // namespace weir
