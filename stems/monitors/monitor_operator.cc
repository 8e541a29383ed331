#include "stems/monitors/monitor_operator.h"

#include <algorithm>
#include <numeric>

#include "stems/monitors/monitor_step.h"
#include "stems/monitors/results.h"

namespace weir::monitors {
namespace {

// Emits a row for each of the groups, from its state in `states`.
void EmitAll(const MonitorState& state, const States& states, std::span<const ResultOf> rows,
             Emit emit) {
  Arena arena;
  std::vector<uint32_t> all;
  for (size_t begin = 0; begin < rows.size(); begin += kBatchRows) {
    all.resize(std::min<size_t>(kBatchRows, rows.size() - begin));
    std::iota(all.begin(), all.end(), 0);
    Results(state, states, rows.subspan(begin, all.size()), arena).EmitRows(all, 1, emit);
    arena.Reset();
  }
}

class MonitorStem final : public Stem {
 public:
  explicit MonitorStem(const Cells& cells) : state_(std::make_unique<MonitorState>(cells)) {}

  void Start(IntakeId intake) override { step().Start(intake); }
  void Insert(const Changes& changes) override { step().Insert(changes); }
  void Advance(const StepTime& time, Emit emit) override {
    step().Advance(std::min(time.watermark, kAtEnd - 1), emit);
    step_.reset();
    CompactIfSparse();
  }
  int64_t due() const override { return state_->timers.due(); }

  void Replay(MemberId member, Emit emit) const override {
    const MonitorState& state = *state_;
    const Cells::Place place = state.cells.PlaceOf(member);
    const Seat& seat = state.cells[place.intake].seats[place.seat];
    std::vector<GroupId> groups;
    state.table.ForEach([&](GroupId id) {
      if (state.table.intake(id) != place.intake) return;
      const Group& group = state.groups[id];
      if (seat.version > group.version || group.Find(place.seat) != nullptr) groups.push_back(id);
    });
    if (groups.empty()) return;
    std::ranges::sort(groups, {}, [&](GroupId id) { return state.table.key(id); });

    States copies;
    copies.Follow(state.cells);
    std::vector<ResultOf> rows;
    for (const GroupId id : groups) {
      const Awake awake = Copy(id, place.seat, copies);
      if (state.HasResult(awake.rows)) rows.push_back({id, awake.state, &seat});
    }
    EmitAll(state, copies, rows, emit);
  }

  void Forget(std::span<const IntakeId> intakes) override {
    state_->table.ForEach([&](GroupId group) {
      if (std::ranges::binary_search(intakes, state_->table.intake(group))) state_->Erase(group);
    });
    CompactIfSparse();
  }

  size_t bytes() const override { return sizeof *this + state_->bytes(); }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    state_->Measure(bytes_by_intake);
  }
  void Save(ByteWriter& out) const override { state_->Save(out); }
  void Load(ByteReader& in) override { state_->Load(in); }

 private:
  MonitorStep& step() {
    if (!step_) step_ = std::make_unique<MonitorStep>(*state_);
    return *step_;
  }

  // The state that the seat has, or would have if it woke now.
  Awake Copy(GroupId group, SeatId seat, States& into) const {
    const Awake* const awake = state_->groups[group].Find(seat);
    const Seat& about = state_->CellOf(group).seats[seat];
    if (awake == nullptr || state_->IsStale(state_->groups[group], about))
      return state_->Wake(group, seat, into);
    const Awake copy = {seat, into.Allocate(), awake->rows};
    for (const uint32_t aggregate : about.aggregates)
      into[aggregate].Merge(state_->states[aggregate], {&awake->state, 1}, {&copy.state, 1});
    return copy;
  }

  void CompactIfSparse() {
    if (state_->table.sparse()) state_->CompactGroups();
    if (!state_->store.sparse() && !state_->states.sparse()) return;
    std::string saved;
    ByteWriter out(saved);
    Save(out);
    state_ = std::make_unique<MonitorState>(state_->cells);
    ByteReader in(saved);
    Load(in);
  }

  std::unique_ptr<MonitorState> state_;
  std::unique_ptr<MonitorStep> step_;
};

class Monitors final : public MonitorOperator {
 public:
  Monitors(const OperatorInput& input, bool rows_expire) : cells_(input, rows_expire) {}

  void AddColumn(Type type) override { cells_.AddColumn(type); }
  void AddAggregate(const AggregateCall& call) override { cells_.AddAggregate(call); }
  void DropMember(MemberId id) override { cells_.DropMember(id); }
  void Settle() override { cells_.Settle(); }
  bool Serves(IntakeId intake, std::string_view needs) const override {
    return std::ranges::any_of(cells_[intake].seats,
                               [&](const Seat& seat) { return !seat.gone && seat.needs == needs; });
  }
  void AddMember(MemberId id, const MonitorMember& member) override {
    cells_.AddMember(id, member);
  }
  void AddDemand(MemberId id, const MonitorMember::Demand& demand, bool under_way) override {
    cells_.AddDemand(id, demand, under_way);
  }

  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<MonitorStem>(cells_); }

 private:
  Cells cells_;
};

}  // namespace
}  // namespace weir::monitors

std::unique_ptr<weir::MonitorOperator> weir::MonitorOperator::Make(const OperatorInput& input,
                                                                   bool rows_expire) {
  return std::make_unique<monitors::Monitors>(input, rows_expire);
}
