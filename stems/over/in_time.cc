// OVER in order of event time. Rows wait in one queue until the watermark is past them, and then go
// to their partitions, which keep only what their frames can still reach.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "stems/held/keyed_states.h"
#include "stems/held/released_rows.h"
#include "stems/held/time_queue.h"
#include "stems/over/modes.h"
#include "stems/over/over_pass.h"
#include "stems/over/sorting.h"

namespace weir {
namespace {

class InTimeStem final : public Stem {
 public:
  explicit InTimeStem(const OverPlan& plan)
      : plan_(plan), partitions_(plan.key_types()), aggregates_(plan) {}

  void Insert(const Changes& changes) override {
    const Vector& times = changes.rows.columns[*plan_.spec.time];
    const int64_t of_null = plan_.spec.order.front().nulls_first ? kBeginningOfTime : kAtEnd;
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      const std::optional<int64_t> time = TimeAt(times, row);
      waiting_.Push(time ? std::min(*time, kAtEnd - 1) : of_null, changes.owners[row], changes.rows,
                    row);
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    OverPass pass(plan_, aggregates_, emit);
    const int64_t frontier = time.frontier();
    waiting_.Seal();
    // A batch at a time, so that partitions stay small when the watermark leaps.
    thread_local ReleasedRows released;
    while (released.Take(waiting_, frontier, plan_.spec.order.size() > 1)) {
      Distribute(released, pass);
      const int64_t horizon = std::min(waiting_.due(), frontier);
      partitions_.TakeTouched([&](GroupId group) { Drain(group, horizon, pass); });
    }
    while (const auto group = partitions_.timers().Fire(frontier)) Drain(*group, frontier, pass);
    partitions_.Shrink();
    pass.Flush();
  }

  int64_t due() const override { return std::min(waiting_.due_past(), partitions_.due()); }

  void Forget(std::span<const IntakeId> intakes) override {
    waiting_.Forget(intakes);
    partitions_.Forget(intakes, [&](GroupId group) { aggregates_.Free(partitions_[group]); });
    aggregates_.Sweep();
  }

  size_t bytes() const override {
    return waiting_.bytes() + partitions_.bytes() + aggregates_.bytes();
  }

  void Measure(std::span<size_t> bytes_by_intake) const override {
    waiting_.Measure(bytes_by_intake);
    partitions_.Measure(bytes_by_intake);
    partitions_.ForEach([&](GroupId group) {
      partitions_[group].ForEachState([&](StateId state) {
        bytes_by_intake[partitions_.intake(group)] += aggregates_.BytesOf(state);
      });
    });
  }

  void Save(ByteWriter& out) const override {
    waiting_.Save(out);
    partitions_.Save(out, [&](const OverPartition& partition) { SavePartition(partition, out); });
  }

  void Load(ByteReader& in) override {
    waiting_.Load(in);
    partitions_.Load(in, [&](IntakeId, OverPartition& partition) { LoadPartition(partition, in); });
  }

 private:
  // Appends the rows to their partitions.
  void Distribute(ReleasedRows& released, OverPass& pass) {
    released.FindGroups(plan_.key_types(), partitions_);
    const RowLog<int64_t>& rows = released.rows();
    for (int64_t row = 0; row < rows.limit(); ++row) {
      const OverPartition& partition = partitions_[released.group(row)];
      partition.rows.PrefetchEnd();
      __builtin_prefetch(partition.cursors.data());
    }
    const auto append = [&](int64_t row) {
      partitions_.Touch(released.group(row));
      partitions_.Update(released.group(row), [&](OverPartition& partition) {
        pass.Append(partition, rows.row(row), rows.note(row));
      });
    };
    if (plan_.spec.order.size() == 1) {
      for (int64_t row = 0; row < rows.limit(); ++row) append(row);
    } else {
      thread_local std::vector<SortedRow> order;
      SortRows(rows, plan_.order, false, order);
      for (const SortedRow& row : order) append(row.number);
    }
  }

  // Emits what it can, and then waits for what the partition needs next or frees it.
  void Drain(GroupId group, int64_t horizon, OverPass& pass) {
    std::optional<int64_t> due;
    partitions_.Update(group, [&](OverPartition& partition) {
      due = pass.Drain(partition, partitions_.intake(group), horizon);
    });
    const OverPartition& partition = partitions_[group];
    if (!due && plan_.lifetime) {
      const auto& rows = partition.rows;
      due = rows.empty() ? horizon : DueAt(rows.note(rows.limit() - 1).time + *plan_.lifetime + 1);
      if (*due <= horizon) {
        aggregates_.Free(partition);
        partitions_.Erase(group);
        return;
      }
    }
    if (due) partitions_.timers().WakeBy(group, *due);
  }

  void SavePartition(const OverPartition& partition, ByteWriter& out) const {
    partition.rows.Save(out);
    for (int64_t row = partition.rows.first(); row < partition.rows.limit(); ++row) {
      aggregates_.Save(partition.rows.note(row).state, out);
    }
    out.Write(partition.next);
    for (const RowCursor& cursor : partition.cursors) {
      for (const int64_t row : {cursor.start, cursor.end, cursor.filled, cursor.split})
        out.Write(row);
      aggregates_.Save(cursor.back, out);
    }
    for (const std::string& pinned : partition.pinned) out.WriteBytes(pinned);
  }

  void LoadPartition(OverPartition& partition, ByteReader& in) {
    partition.rows.Load(in);
    for (int64_t row = partition.rows.first(); row < partition.rows.limit(); ++row) {
      partition.rows.note(row).state = aggregates_.Load(in);
    }
    partition.next = in.Read<OverPartition::Position>();
    partition.cursors.resize(plan_.frames.size());
    for (RowCursor& cursor : partition.cursors) {
      for (int64_t* row : {&cursor.start, &cursor.end, &cursor.filled, &cursor.split})
        *row = in.Read<int64_t>();
      cursor.back = aggregates_.Load(in);
    }
    if (plan_.pins) partition.pinned.resize(plan_.spec.calls.size());
    for (std::string& pinned : partition.pinned) {
      pinned = in.ReadBytes();
      partition.pinned_bytes += pinned.size();
    }
  }

  const OverPlan& plan_;
  TimeQueue waiting_;
  KeyedStates<OverPartition> partitions_;
  FrameAggregates aggregates_;
};

}  // namespace

std::unique_ptr<Stem> MakeInTimeStem(const OverPlan& plan) {
  return std::make_unique<InTimeStem>(plan);
}

}  // namespace weir
