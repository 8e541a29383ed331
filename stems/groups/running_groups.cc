// GROUP BY, kept up to date.
//
// No output is stored. A group is finished once before its first change in a step, and again at the
// step's end, and the two rows are compared.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "stems/groups/aggregate_set.h"
#include "stems/groups/group_table.h"
#include "stems/specs.h"

namespace weir {
namespace {

struct Shape {
  std::span<const Type> key_types() const { return std::span(input.types).first(input.keys); }
  // Whether a group goes with its last row.
  bool counts_rows() const { return input.retracts && input.keys > 0; }

  std::vector<AggregateCall> aggregates;
  OperatorInput input;
};

// Sets differs[i] where row i of the two is not exactly the same.
void MarkDifferences(const Vector& a, const Vector& b, std::span<bool> differs) {
  VisitType(a.type().id, [&]<typename T>(T) {
    for (uint32_t i = 0; i < differs.size(); ++i) {
      differs[i] = differs[i] || a.state(i) != b.state(i) ||
                   (a.state(i) == RowState::kValue &&
                    Datum::Of(a.Get<T>(i)).bytes() != Datum::Of(b.Get<T>(i)).bytes());
    }
  });
}

// The groups of a SteM that has had rows.
class Groups {
 public:
  explicit Groups(const Shape& shape)
      : shape_(shape),
        table_(shape.key_types()),
        states_(shape.aggregates, shape.input.types, shape.input.retracts) {}

  // Adds the one group of an intake with no key.
  void Start(IntakeId intake) {
    const GroupId group = table_.FindOrAdd(intake, {}).first;
    Grow();
    Touch({&group, 1});
  }

  void Insert(const Changes& changes) {
    thread_local std::vector<GroupId> groups;
    groups.resize(changes.rows.size);
    table_.FindOrAdd(changes.rows.columns, changes.owners, {}, groups);
    Grow();
    for (size_t begin = 0; begin < groups.size(); begin += kBatchRows) {
      Touch(StateIds(groups).subspan(begin, std::min<size_t>(kBatchRows, groups.size() - begin)));
    }
    states_.Add(changes.rows, {}, groups, changes.diffs);
    if (!shape_.counts_rows()) return;
    for (uint32_t row = 0; row < groups.size(); ++row) rows_[groups[row]] += changes.diff(row);
  }

  void Advance(Emit emit) {
    if (!step_) return;
    const std::unique_ptr<Step> step = std::move(step_);
    Arena arena;
    for (const Touched& touched : step->touched) {
      EmitChanges(touched, arena, emit);
      arena.Reset();
    }
    CompactIfSparse();
  }

  void Replay(MemberId member, Emit emit) const {
    std::vector<GroupId> groups;
    Arena arena;
    const auto flush = [&] {
      std::vector<Vector> results;
      states_.Finish(groups, arena, results);
      EmitRows(groups, results, 1, arena, emit);
      groups.clear();
      arena.Reset();
    };
    table_.ForEach([&](GroupId group) {
      if (table_.intake(group) == member) groups.push_back(group);
      if (groups.size() == kBatchRows) flush();
    });
    if (!groups.empty()) flush();
  }

  void Forget(std::span<const IntakeId> intakes) {
    table_.ForEach([&](GroupId group) {
      if (std::ranges::binary_search(intakes, table_.intake(group))) Erase(group);
    });
    CompactIfSparse();
  }

  bool empty() const { return table_.size() == 0; }
  size_t bytes() const {
    return sizeof *this + table_.bytes() + states_.bytes() + marks_.capacity() +
           (rows_.capacity() * sizeof(int64_t));
  }
  void Measure(std::span<size_t> bytes_by_intake) const {
    const size_t fixed = sizeof(Mark) + (shape_.counts_rows() ? sizeof(int64_t) : 0);
    table_.ForEach([&](GroupId group) {
      bytes_by_intake[table_.intake(group)] +=
          fixed + table_.BytesOf(group) + states_.BytesOf(group);
    });
  }

  void Save(ByteWriter& out) const {
    table_.Save(out);
    table_.ForEach([&](GroupId group) {
      if (shape_.counts_rows()) out.Write(rows_[group]);
      states_.Save(group, out);
    });
  }
  void Load(ByteReader& in) {
    table_.Load(in);
    Grow();
    table_.ForEach([&](GroupId group) {
      marks_[group].shown = true;
      if (shape_.counts_rows()) rows_[group] = in.Read<int64_t>();
      states_.Load(group, in);
    });
  }

 private:
  struct Mark {
    bool shown : 1 = false;    // The output has a row for it.
    bool touched : 1 = false;  // In this step.
  };
  // Up to kBatchRows groups, and their results before the step, unless none of them was shown.
  struct Touched {
    StateIds groups;
    std::vector<Vector> before;
  };
  struct Step {
    Arena arena;
    std::vector<Touched> touched;
  };

  void Grow() {
    if (marks_.size() == table_.limit()) return;
    marks_.resize(table_.limit());
    states_.Resize(table_.limit());
    if (shape_.counts_rows()) rows_.resize(table_.limit());
  }

  void Touch(StateIds groups) {
    std::array<GroupId, kBatchRows> first_touched;
    size_t count = 0;
    bool any_shown = false;
    for (const GroupId group : groups) {
      Mark& mark = marks_[group];
      first_touched[count] = group;
      count += mark.touched ? 0 : 1;
      any_shown |= mark.shown;
      mark.touched = true;
    }
    if (count == 0) return;
    if (!step_) step_ = std::make_unique<Step>();
    GroupId* kept = step_->arena.Allocate<GroupId>(count);
    std::copy_n(first_touched.begin(), count, kept);
    Touched& touched = step_->touched.emplace_back(Touched{{kept, count}});
    if (any_shown) states_.Finish(touched.groups, step_->arena, touched.before);
  }

  void EmitChanges(const Touched& touched, Arena& arena, Emit emit) {
    const size_t count = touched.groups.size();
    std::vector<Vector> after;
    states_.Finish(touched.groups, arena, after);
    const std::span differs(arena.Allocate<bool>(count), count);
    std::ranges::fill(differs, false);
    for (size_t i = 0; i < touched.before.size(); ++i) {
      MarkDifferences(touched.before[i], after[i], differs);
    }

    const auto remains = [&](GroupId group) { return !shape_.counts_rows() || rows_[group] > 0; };
    for (const int diff : {-1, 1}) {
      auto* rows = arena.Allocate<uint32_t>(count);
      auto* groups = arena.Allocate<GroupId>(count);
      size_t chosen = 0;
      for (uint32_t i = 0; i < count; ++i) {
        const GroupId group = touched.groups[i];
        const bool was = marks_[group].shown;
        const bool is = remains(group);
        rows[chosen] = i;
        groups[chosen] = group;
        chosen += (diff < 0 ? was : is) && (was != is || differs[i]) ? 1 : 0;
      }
      if (chosen == 0) continue;
      std::vector<Vector> results = diff < 0 ? touched.before : after;
      if (chosen < count) {
        for (Vector& column : results) column = column.Gather({rows, chosen}, arena);
      }
      EmitRows({groups, chosen}, results, diff, arena, emit);
    }

    for (const GroupId group : touched.groups) {
      marks_[group] = {.shown = true};
      if (!remains(group)) Erase(group);
    }
  }

  void EmitRows(StateIds groups, std::span<const Vector> results, int diff, Arena& arena,
                Emit emit) const {
    Changes changes{.rows = {.size = static_cast<uint32_t>(groups.size())}};
    changes.rows.columns.reserve(shape_.input.keys + results.size());
    changes.owners = table_.Unpack(groups, arena, changes.rows.columns);
    changes.rows.columns.insert(changes.rows.columns.end(), results.begin(), results.end());
    if (diff < 0) {
      auto* diffs = arena.Allocate<int8_t>(groups.size());
      std::fill_n(diffs, groups.size(), -1);
      changes.diffs = {diffs, groups.size()};
    }
    emit(changes);
  }

  void Erase(GroupId group) {
    table_.Erase(group);
    states_.Clear({&group, 1});
    marks_[group] = {};
    if (shape_.counts_rows()) rows_[group] = 0;
  }

  void CompactIfSparse() {
    if (!table_.sparse()) return;
    const std::vector<GroupId> kept = table_.Compact();
    states_.KeepOnly(kept);
    KeepOnly(kept, marks_);
    if (shape_.counts_rows()) KeepOnly(kept, rows_);
  }

  const Shape& shape_;
  GroupTable table_;
  AggregateSet states_;
  std::vector<Mark> marks_;
  std::vector<int64_t> rows_;
  std::unique_ptr<Step> step_;  // Set from a step's first row to its end.
};

class RunningStem final : public Stem {
 public:
  explicit RunningStem(const Shape& shape) : shape_(shape) {}

  void Start(IntakeId intake) override { starting_.push_back(intake); }
  void Insert(const Changes& changes) override { groups().Insert(changes); }
  void Advance(const StepTime& /*time*/, Emit emit) override {
    for (const IntakeId intake : std::exchange(starting_, {})) groups().Start(intake);
    if (groups_) groups_->Advance(emit);
  }
  int64_t due() const override { return starting_.empty() ? kEndOfTime : kBeginningOfTime; }

  void Replay(MemberId member, Emit emit) const override {
    if (groups_) groups_->Replay(member, emit);
  }
  void Forget(std::span<const IntakeId> intakes) override {
    std::erase_if(starting_, [&](IntakeId id) { return std::ranges::binary_search(intakes, id); });
    if (groups_) groups_->Forget(intakes);
    if (groups_ && groups_->empty()) groups_.reset();
  }

  size_t bytes() const override { return sizeof *this + (groups_ ? groups_->bytes() : 0); }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    if (groups_) groups_->Measure(bytes_by_intake);
  }

  void Save(ByteWriter& out) const override {
    out.Write(starting_.size());
    for (const IntakeId intake : starting_) out.Write(intake);
    out.Write(groups_ != nullptr);
    if (groups_) groups_->Save(out);
  }
  void Load(ByteReader& in) override {
    for (auto left = in.Read<size_t>(); left > 0; --left) Start(in.Read<IntakeId>());
    if (in.Read<bool>()) groups().Load(in);
  }

 private:
  Groups& groups() {
    if (!groups_) groups_ = std::make_unique<Groups>(shape_);
    return *groups_;
  }

  const Shape& shape_;
  std::vector<IntakeId> starting_;  // Their rows appear when the step ends.
  std::unique_ptr<Groups> groups_;
};

class RunningOperator final : public PlainOperator {
 public:
  explicit RunningOperator(Shape shape) : shape_(std::move(shape)) {}

  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<RunningStem>(shape_); }

 private:
  Shape shape_;
};

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const RunningGroups& spec, const OperatorInput& input) {
  return std::make_unique<RunningOperator>(Shape{spec.aggregates, input});
}

}  // namespace weir
