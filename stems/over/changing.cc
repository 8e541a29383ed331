// OVER whose result is kept up to date. A partition holds its output rows, which begin with the
// input. A step merges its changes into each partition that it touches, runs that again, and emits
// the difference.
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "stems/held/keyed_states.h"
#include "stems/held/net_rows.h"
#include "stems/over/modes.h"
#include "stems/over/over_pass.h"
#include "stems/over/sorting.h"

namespace weir {
namespace {

using Rows = RowLog<RowOrder::Prefix>;

struct Held {
  size_t bytes() const { return output.bytes() + changes.bytes(); }

  Rows output;             // In order.
  RowLog<int8_t> changes;  // Of this step, each with its diff.
};

// What a row that is being run again has to be compared with.
struct Origin {
  static constexpr int64_t kNew = -1;

  RowOrder::Prefix prefix = 0;
  int64_t old_row = kNew;
  bool last = false;  // Of its partition.
};

class ChangingStem final : public Stem {
 public:
  explicit ChangingStem(const OverPlan& plan) : plan_(plan), held_(plan.key_types()) {}

  void Insert(const Changes& changes) override {
    thread_local std::vector<GroupId> groups;
    groups.resize(changes.rows.size);
    held_.FindOrAdd(changes, groups);
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      held_.Touch(groups[row]);
      held_.Update(groups[row], [&](Held& held) {
        held.changes.Append(changes.rows, row, static_cast<int8_t>(changes.diff(row)));
      });
    }
  }

  void Advance(const StepTime& /*time*/, Emit emit) override {
    Revision revision;
    FrameAggregates aggregates(plan_);
    const auto take = [&](const Changes& rows) { Take(rows, revision); };
    OverPass pass(plan_, aggregates, take);
    OverPartition partition;
    held_.TakeTouched([&](GroupId group) {
      Merge(group, pass, partition, revision);
      if (partition.rows.empty()) {
        held_.Erase(group);
      } else {
        revision.origins.back().last = true;
        pass.Close(partition, group);
      }
    });
    pass.Flush();
    held_.Shrink();
    ChangeBuffer out(plan_.output, emit);
    revision.difference.Drain([&](MemberId member, std::string_view row, int diff) {
      out.Begin(member, diff);
      out.AddPacked(row, plan_.output.size());
    });
    out.Flush();
  }

  void Replay(MemberId member, Emit emit) const override {
    ChangeBuffer out(plan_.output, emit);
    held_.ForEach([&](GroupId group) {
      if (held_.intake(group) != member) return;
      const Rows& output = held_[group].output;
      for (int64_t row = 0; row < output.limit(); ++row) {
        out.Begin(member, 1);
        out.AddPacked(output.row(row), plan_.output.size());
      }
    });
    out.Flush();
  }

  void Forget(std::span<const IntakeId> intakes) override { held_.Forget(intakes); }
  size_t bytes() const override { return held_.bytes(); }
  void Measure(std::span<size_t> bytes_by_intake) const override { held_.Measure(bytes_by_intake); }
  void Save(ByteWriter& out) const override {
    held_.Save(out, [&](const Held& held) { held.output.Save(out); });
  }
  void Load(ByteReader& in) override {
    held_.Load(in, [&](IntakeId, Held& held) { held.output.Load(in); });
  }

 private:
  // The work of one step.
  struct Revision {
    std::vector<SortedRow> order;
    std::deque<Origin> origins;  // Of the rows that the pass has yet to emit.
    Rows output;                 // Of the partition that it is emitting.
    NetRows difference;
  };

  std::string_view InputOf(std::string_view output) const {
    return plan_.order.layout().Head(output, plan_.input.types.size());
  }

  // Appends to `partition` the rows that a group now has.
  void Merge(GroupId group, OverPass& pass, OverPartition& partition, Revision& revision) const {
    const auto& [old, changes] = held_[group];
    const auto append = [&](std::string_view row, RowOrder::Prefix prefix, int64_t old_row) {
      pass.Append(partition, row);
      revision.origins.push_back({prefix, old_row});
    };
    SortRows(changes, plan_.order, true, revision.order);
    int64_t next = 0;
    for (auto change = revision.order.begin(); change != revision.order.end();) {
      const RowOrder::Prefix prefix = change->digest.first;
      const std::string_view row = changes.row(change->number);
      int64_t copies = 0;
      for (; change != revision.order.end() && changes.row(change->number) == row; ++change) {
        copies += changes.note(change->number);
      }
      for (; next < old.limit() && old.note(next) <= prefix; ++next) {
        const std::string_view held = InputOf(old.row(next));
        if (old.note(next) == prefix && plan_.order.CompareTotally(held, row) >= 0) break;
        append(held, old.note(next), next);
      }
      for (; copies > 0; --copies) append(row, prefix, Origin::kNew);
      for (; copies < 0; ++copies)
        revision.difference.Add(held_.intake(group), old.row(next++), -1);
    }
    for (; next < old.limit(); ++next) append(InputOf(old.row(next)), old.note(next), next);
  }

  // Takes rows from the pass, whose owners are groups.
  void Take(const Changes& rows, Revision& revision) {
    for (uint32_t i = 0; i < rows.rows.size; ++i) {
      const GroupId group = rows.owners[i];
      const Origin origin = revision.origins.front();
      revision.origins.pop_front();
      revision.output.Append(rows.rows, i, origin.prefix);
      const std::string_view row = revision.output.row(revision.output.limit() - 1);
      if (origin.old_row == Origin::kNew) {
        revision.difference.Add(held_.intake(group), row, 1);
      } else if (const auto old = held_[group].output.row(origin.old_row); old != row) {
        revision.difference.Add(held_.intake(group), old, -1);
        revision.difference.Add(held_.intake(group), row, 1);
      }
      if (!origin.last) continue;
      // A copy has no spare memory.
      held_.Update(group, [&](Held& held) { std::exchange(held, {.output = revision.output}); });
      revision.output.Clear();
    }
  }

  const OverPlan& plan_;
  KeyedStates<Held> held_;
};

}  // namespace

std::unique_ptr<Stem> MakeChangingStem(const OverPlan& plan) {
  return std::make_unique<ChangingStem>(plan);
}

}  // namespace weir
