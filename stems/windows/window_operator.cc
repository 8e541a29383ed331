#include "stems/windows/window_operator.h"

#include <string>

#include "stems/windows/cells.h"
#include "stems/windows/closer.h"
#include "stems/windows/slicer.h"
#include "stems/windows/window_state.h"

namespace weir {
namespace {

using windows::Cells;
using windows::WindowState;

class WindowStem final : public Stem {
 public:
  explicit WindowStem(const Cells& cells) : cells_(cells) {}

  void Insert(const Changes& changes) override {
    thread_local windows::Slicer slicer;
    if (!state_) state_ = std::make_unique<WindowState>(cells_);
    state_->pool.Follow(cells_);
    slicer.Insert(changes, *state_);
  }

  void Advance(const StepTime& time, Emit emit) override {
    if (!state_) return;
    // The state of a view that has gone also goes when its time comes.
    if ((cells_.views_dropped() - state_->swept) * 8 > cells_.views()) Sweep();
    if (!state_) return;
    state_->frontier = time.frontier();
    if (state_->due() > time.frontier()) return;
    state_->pool.Follow(cells_);
    windows::Closer(*state_, emit).AdvanceTo(time.frontier());
    // Windows that fill and empty in turn should not pay for this each time, unless they are large.
    constexpr size_t kSpareStates = 16'384;
    if (state_->room() > kSpareStates + (16 * state_->used())) Compact();
  }

  int64_t due() const override { return state_ ? state_->due() : kEndOfTime; }

  void Forget(std::span<const IntakeId> /*intakes*/) override {
    if (state_) Sweep();
  }

  size_t bytes() const override { return sizeof(*this) + (state_ ? state_->bytes() : 0); }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    if (state_) state_->Measure(bytes_by_intake);
  }

  void Save(ByteWriter& out) const override {
    out.Write(state_ != nullptr);
    if (state_) state_->Save(out);
  }
  void Load(ByteReader& in) override {
    if (!in.Read<bool>()) return;
    state_ = std::make_unique<WindowState>(cells_);
    state_->Load(in);
  }

 private:
  void Sweep() {
    state_->pool.Follow(cells_);
    const size_t used = state_->used();
    state_->Sweep();
    if (state_->empty()) {
      state_.reset();
    } else if (state_->used() * 2 < used) {
      Compact();
    }
  }

  // Gives spare memory back.
  void Compact() {
    std::string saved;
    ByteWriter out(saved);
    Save(out);
    state_.reset();
    ByteReader in(saved);
    Load(in);
  }

  const Cells& cells_;
  std::unique_ptr<WindowState> state_;  // Null until it has had a row.
};

class SharedWindows final : public WindowOperator {
 public:
  SharedWindows(uint32_t time, const OperatorInput& input) : cells_(time, input) {}

  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<WindowStem>(cells_); }
  void AddColumn(Type type) override { cells_.AddColumn(type); }
  void AddAggregate(const AggregateCall& call) override { cells_.AddAggregate(call); }
  void AddMember(MemberId id, const WindowMember& member) override { cells_.AddMember(id, member); }
  void DropMember(MemberId id) override { cells_.DropMember(id); }
  void Settle() override { cells_.Settle(); }

 private:
  Cells cells_;
};

}  // namespace

std::unique_ptr<WindowOperator> WindowOperator::Make(uint32_t time, const OperatorInput& input) {
  return std::make_unique<SharedWindows>(time, input);
}

}  // namespace weir
