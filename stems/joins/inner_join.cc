#include "stems/joins/inner_join.h"

#include <absl/container/btree_map.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <tuple>

#include "stems/joins/prober.h"

namespace weir {
namespace {

// All that the SteMs of one operator have in common.
struct InnerJoinPlan {
  InnerJoinPlan(const InnerJoin& spec, ProbeSettings probe_settings)
      : graph(spec),
        members(graph.ports()),
        bounds(spec.bounds),
        settings(std::move(probe_settings)) {
    for (uint32_t port = 0; port < graph.ports(); ++port) {
      for (uint32_t column = 0; column < spec.inputs[port].types.size(); ++column)
        first_columns.push_back({port, column});
    }
  }

  JoinGraph graph;
  JoinMembers members;
  std::vector<TimeBound> bounds;
  ProbeSettings settings;
  std::vector<JoinColumn> first_columns;
  std::vector<JoinColumn> added_columns;

  mutable std::mutex counts_mutex;
  mutable absl::btree_map<std::tuple<uint32_t, uint32_t, uint32_t>, ProbeCount> counts;
};

// Turns the combinations that rows of one port have made in one step into rows of the output.
class CombinationWriter {
 public:
  CombinationWriter(const InnerJoinPlan& plan, const std::deque<JoinStem>& stems, uint32_t port,
                    int8_t diff, Emit emit)
      : plan_(plan), stems_(stems), port_(port), diff_(diff), emit_(emit) {}

  void operator()(const Combinations& some) const {
    thread_local Arena arena;
    thread_local Changes changes;
    arena.Reset();
    const std::span owners(arena.Allocate<IntakeId>(some.size), some.size);
    std::ranges::transform(some.Of(port_), owners.begin(),
                           [&stem = stems_[port_]](RowId row) { return stem.intake(row); });
    const std::span diffs(arena.Allocate<int8_t>(some.size), diff_ < 0 ? some.size : 0);
    std::ranges::fill(diffs, diff_);
    changes.owners = owners;
    changes.diffs = diffs;
    changes.rows.size = some.size;

    std::vector<Vector>& columns = changes.rows.columns;
    columns.clear();
    for (const JoinColumn from : plan_.first_columns) columns.push_back(Gather(from, some, arena));
    columns.push_back(EarliestSteps(some, arena));
    for (const TimeBound& bound : plan_.bounds) columns.push_back(Gaps(bound, some, arena));
    for (const JoinColumn from : plan_.added_columns) columns.push_back(Gather(from, some, arena));
    emit_(changes);
  }

 private:
  Vector Gather(JoinColumn from, const Combinations& some, Arena& arena) const {
    return stems_[from.port].Gather(from.column, some.Of(from.port), arena);
  }

  Vector EarliestSteps(const Combinations& some, Arena& arena) const {
    Vector steps = Vector::Allocate(TypeId::kInt64, some.size, arena);
    for (uint32_t i = 0; i < some.size; ++i) steps.Set(i, kEndOfTime);
    for (uint32_t port = 0; port < some.rows.size(); ++port) {
      const JoinStem& stem = stems_[port];
      for (uint32_t i = 0; i < some.size; ++i) {
        const auto step = static_cast<int64_t>(stem.step(some.rows[port][i]));
        steps.Set(i, std::min(steps.Get<int64_t>(i), step));
      }
    }
    return steps;
  }

  Vector Gaps(const TimeBound& bound, const Combinations& some, Arena& arena) const {
    Vector gaps = Vector::Allocate(TypeId::kInt64, some.size, arena);
    const JoinStem& from = stems_[bound.from.port];
    const JoinStem& to = stems_[bound.to.port];
    for (uint32_t i = 0; i < some.size; ++i) {
      gaps.Set(i, ShiftTime(to.time(some.rows[bound.to.port][i]),
                            -from.time(some.rows[bound.from.port][i])));
    }
    return gaps;
  }

  const InnerJoinPlan& plan_;
  const std::deque<JoinStem>& stems_;
  uint32_t port_;
  int8_t diff_;
  Emit emit_;
};

class InnerJoinStem : public Stem {
 public:
  explicit InnerJoinStem(const InnerJoinPlan& plan)
      : plan_(plan), prober_(plan.graph, plan.members, plan.settings, stems_) {
    for (uint32_t port = 0; port < plan.graph.ports(); ++port)
      stems_.emplace_back(plan.graph.layout(port));
  }

  void Insert(const Changes& changes) override {
    thread_local std::vector<uint32_t> rows;
    plan_.graph.SelectJoinable(changes, rows);
    for (uint32_t port = 0; port < stems_.size(); ++port)
      stems_[port].Widen(plan_.graph.layout(port).types);
    stems_[changes.port].Stage(changes, rows);
  }

  // All retractions come first, so no combination is emitted that exists only within the step.
  void Advance(const StepTime& time, Emit emit) override {
    for (uint32_t port = 0; port < stems_.size(); ++port) {
      prober_.Join(port, stems_[port].leaving(), CombinationWriter(plan_, stems_, port, -1, emit));
      stems_[port].RemoveLeaving();
    }
    for (uint32_t port = 0; port < stems_.size(); ++port) {
      prober_.Join(port, stems_[port].arriving(), CombinationWriter(plan_, stems_, port, 1, emit));
      stems_[port].Build(time.step);
    }
    FreeUnneeded(time.watermark);
    ReportCounts();
  }

  int64_t due() const override {
    if (narrowings_ != plan_.members.narrowings()) return kBeginningOfTime;
    return std::ranges::min_element(stems_, {}, &JoinStem::due)->due();
  }

  void Replay(MemberId member, Emit emit) const override {
    Prober(plan_.graph, plan_.members, plan_.settings, stems_)
        .Join(0, stems_[0].RowsOf(plan_.members.IntakeOf(member)),
              CombinationWriter(plan_, stems_, 0, 1, emit));
  }

  void Forget(std::span<const IntakeId> intakes) override {
    for (JoinStem& stem : stems_) {
      stem.Forget(intakes);
      if (stem.sparse()) stem.Compact();
    }
  }

  size_t bytes() const override {
    size_t bytes = 0;
    for (const JoinStem& stem : stems_) bytes += stem.bytes();
    return bytes;
  }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    for (const JoinStem& stem : stems_) stem.Measure(bytes_by_intake);
  }

  void Save(ByteWriter& out) const override {
    for (const JoinStem& stem : stems_) stem.Save(out);
  }
  void Load(ByteReader& in) override {
    for (JoinStem& stem : stems_) stem.Load(in);
  }

 private:
  void FreeUnneeded(int64_t watermark) {
    const JoinMembers& members = plan_.members;
    const bool narrowed = std::exchange(narrowings_, members.narrowings()) != members.narrowings();
    const bool starts_later =
        std::exchange(later_starts_, members.later_starts()) != members.later_starts();
    for (uint32_t port = 0; port < stems_.size(); ++port) {
      JoinStem& stem = stems_[port];
      if (narrowed) stem.Reschedule();
      stem.Expire(watermark, [&](IntakeId id) { return members.GapsOf(id).RetentionOf(port); });
      if (starts_later && plan_.bounds.empty())
        stem.ForgetBefore([&](IntakeId id) { return members.StartOf(id); });
      if (stem.sparse()) stem.Compact();
    }
  }

  void ReportCounts() {
    const std::scoped_lock lock(plan_.counts_mutex);
    prober_.TakeCounts([&](const ProbeCount& count) {
      const auto [entry, is_new] =
          plan_.counts.try_emplace({count.arrival, count.place, count.port}, count);
      if (is_new) return;
      entry->second.probes += count.probes;
      entry->second.matches += count.matches;
    });
  }

  const InnerJoinPlan& plan_;
  std::deque<JoinStem> stems_;  // By port.
  Prober prober_;
  // Those of the members that it has acted on.
  uint64_t narrowings_ = 0;
  uint64_t later_starts_ = 0;
};

class SharedInnerJoin : public InnerJoinOperator {
 public:
  SharedInnerJoin(const InnerJoin& spec, const ProbeSettings& settings) : plan_(spec, settings) {}

  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<InnerJoinStem>(plan_); }

  void AddMember(MemberId member, IntakeId intake, uint64_t start,
                 std::span<const TimeBound> bounds) override {
    plan_.members.Add(member, intake, start, bounds);
  }
  void DropMember(MemberId member) override { plan_.members.Drop(member); }

  void AddColumn(uint32_t port, Type type) override {
    plan_.added_columns.push_back(
        {port, static_cast<uint32_t>(plan_.graph.layout(port).types.size())});
    plan_.graph.AddColumn(port, type);
  }

  std::vector<ProbeCount> CountProbes() const override {
    const std::scoped_lock lock(plan_.counts_mutex);
    std::vector<ProbeCount> counts;
    counts.reserve(plan_.counts.size());
    for (const auto& [place, count] : plan_.counts) counts.push_back(count);
    return counts;
  }

 private:
  InnerJoinPlan plan_;
};

}  // namespace

std::unique_ptr<InnerJoinOperator> InnerJoinOperator::Make(const InnerJoin& spec,
                                                           const ProbeSettings& settings) {
  return std::make_unique<SharedInnerJoin>(spec, settings);
}

}  // namespace weir
