#include "stems/joins/outer_join.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <utility>

#include "core/types/datetime.h"
#include "stems/joins/outer_step.h"

namespace weir {
namespace {

class OuterJoinStem : public Stem {
 public:
  explicit OuterJoinStem(const OuterPlan& plan) : plan_(plan), sides_(plan) {}

  void Insert(const Changes& changes) override {
    thread_local std::vector<uint32_t> stored;
    thread_local std::vector<uint32_t> timeless;
    stored.clear();
    timeless.clear();
    const uint32_t port = changes.port;
    const bool preserved = plan_.Shows(port, false);
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      if (!HasTime(changes, row)) {
        if (preserved) timeless.push_back(row);
      } else if (preserved || HasKey(changes, row)) {
        stored.push_back(row);
      }
    }
    sides_[port].Widen(plan_.layout(port).types);
    sides_[port].Stage(changes, stored);
    if (timeless.empty()) return;
    if (!timeless_[port])
      timeless_[port] = std::make_unique<JoinStem>(JoinStem::Layout{plan_.layout(port).types});
    timeless_[port]->Stage(changes, timeless);
  }

  void Advance(const StepTime& time, Emit emit) override {
    const auto fail = [&](IntakeId intake, RowState error) {
      failures_.emplace_back(intake, error);
    };
    OuterStep step(plan_, sides_, emit, fail);
    step.Run(time.step);
    for (const uint32_t port : kBothPorts) {
      if (!plan_.bounded()) {
        step.Show(port, step.unmatched(port));
        continue;
      }
      if (const std::unique_ptr<JoinStem> timeless = std::move(timeless_[port]))
        sides_.EmitAlone(port, *timeless, timeless->arriving(), false, 1, emit);
      if (plan_.Shows(port, false)) Await(port, step.unmatched(port));
      step.Show(port, TakeDue(port, time.frontier()));
      sides_[port].Expire(time.watermark,
                          [&](IntakeId intake) { return plan_.GapsOf(intake).RetentionOf(port); });
    }
    Compact();
  }

  void TakeFailures(Fail fail) override {
    for (const auto& [intake, error] : std::exchange(failures_, {})) fail(intake, error);
  }

  int64_t due() const override {
    int64_t due = kEndOfTime;
    for (const uint32_t port : kBothPorts) {
      due = std::min(due, sides_[port].due());
      if (!waiting_[port].empty()) due = std::min(due, waiting_[port].begin()->first);
    }
    return due;
  }

  void Replay(MemberId member, Emit emit) const override {
    OuterStep::Replay(plan_, sides_, plan_.IntakeOf(member), emit);
  }

  void Forget(std::span<const IntakeId> intakes) override {
    for (const uint32_t port : kBothPorts) {
      absl::erase_if(waiting_[port], [&](const auto& entry) {
        return std::ranges::binary_search(intakes, sides_[port].intake(entry.second));
      });
      sides_[port].Forget(intakes);
    }
    Compact();
  }

  size_t bytes() const override {
    size_t bytes = 0;
    for (const uint32_t port : kBothPorts)
      bytes += sides_[port].bytes() + (waiting_[port].size() * sizeof(Waiting::value_type));
    return bytes;
  }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    for (const uint32_t port : kBothPorts) sides_[port].Measure(bytes_by_intake);
  }

  void Save(ByteWriter& out) const override {
    for (const uint32_t port : kBothPorts) {
      sides_[port].Save(out);
      out.Write(static_cast<uint32_t>(waiting_[port].size()));
      for (const auto& [due, row] : waiting_[port]) {
        out.Write(due);
        out.Write(row);
      }
    }
  }
  void Load(ByteReader& in) override {
    for (const uint32_t port : kBothPorts) {
      sides_[port].Load(in);
      for (auto count = in.Read<uint32_t>(); count > 0; --count) {
        const auto due = in.Read<int64_t>();
        waiting_[port].insert(waiting_[port].end(), {due, in.Read<RowId>()});
      }
    }
  }

 private:
  // Rows by the watermark which shows that no match can come, and then in order of arrival. A row
  // is due here no later than it expires.
  using Waiting = absl::btree_multimap<int64_t, RowId>;

  bool HasKey(const Changes& changes, uint32_t row) const {
    return std::ranges::all_of(plan_.layout(changes.port).indexes.front(), [&](uint32_t column) {
      return changes.rows.columns[column].state(row) == RowState::kValue;
    });
  }

  // Or needs none.
  bool HasTime(const Changes& changes, uint32_t row) const {
    const std::optional<uint32_t> column = plan_.layout(changes.port).time;
    if (!column) return true;
    const Vector& times = changes.rows.columns[*column];
    return times.state(row) == RowState::kValue && IsFinite(Timestamp{times.Get<int64_t>(row)});
  }

  void Await(uint32_t port, OuterSides::Rows rows) {
    const JoinStem& stem = sides_[port];
    for (const RowId row : rows) {
      const int64_t retention = plan_.GapsOf(stem.intake(row)).RetentionOf(port);
      waiting_[port].insert(waiting_[port].end(), {ShiftTime(stem.time(row), retention + 1), row});
    }
  }

  std::vector<RowId> TakeDue(uint32_t port, int64_t frontier) {
    Waiting& waiting = waiting_[port];
    const auto end = waiting.upper_bound(frontier);
    std::vector<RowId> rows;
    for (auto entry = waiting.begin(); entry != end; ++entry) rows.push_back(entry->second);
    waiting.erase(waiting.begin(), end);
    return rows;
  }

  void Compact() {
    for (const uint32_t port : kBothPorts) {
      if (!sides_[port].sparse()) continue;
      const std::vector<RowId> numbers = sides_[port].Compact();
      for (auto& [due, row] : waiting_[port]) row = numbers[row];
    }
  }

  const OuterPlan& plan_;
  OuterSides sides_;
  std::array<Waiting, 2> waiting_;
  // Within a step: rows that no bound can hold, as those are that an earlier join has padded.
  std::array<std::unique_ptr<JoinStem>, 2> timeless_;
  std::vector<std::pair<IntakeId, RowState>> failures_;
};

class SharedOuterJoin : public OuterJoinOperator {
 public:
  explicit SharedOuterJoin(const OuterJoin& spec) : plan_(spec) {}

  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<OuterJoinStem>(plan_); }

  void AddMember(MemberId member, IntakeId intake, const OuterJoin& spec) override {
    plan_.AddMember(member, intake, spec);
  }
  void DropMember(MemberId /*member*/) override {}
  void AddColumn(uint32_t port, Type type) override { plan_.AddColumn(port, type); }
  bool mixes_starts() const override { return false; }

 private:
  OuterPlan plan_;
};

}  // namespace

std::unique_ptr<OuterJoinOperator> OuterJoinOperator::Make(const OuterJoin& spec) {
  return std::make_unique<SharedOuterJoin>(spec);
}

}  // namespace weir
