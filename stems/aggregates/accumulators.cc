#include "stems/aggregates/accumulators.h"

#include <algorithm>
#include <array>
#include <utility>

#include "stems/aggregates/distinct.h"

namespace weir {
namespace {

// FILTER (WHERE ...), for any aggregate.
class Filtered final : public Accumulators {
 public:
  Filtered(uint32_t column, std::unique_ptr<Accumulators> inner)
      : column_(column), inner_(std::move(inner)) {}

  void Add(const Batch& input, RowIndexes rows, StateIds states,
           std::span<const int8_t> diffs) override {
    const Vector filter = input.columns[column_];
    std::array<uint32_t, kBatchRows> kept_rows;
    std::array<StateId, kBatchRows> kept_states;
    for (size_t begin = 0; begin < states.size(); begin += kBatchRows) {
      size_t kept = 0;
      for (size_t i = begin; i < std::min(begin + kBatchRows, states.size()); ++i) {
        const uint32_t row = rows.empty() ? i : rows[i];
        kept_rows[kept] = row;
        kept_states[kept] = states[i];
        kept += static_cast<size_t>(filter.state(row) == RowState::kValue && filter.Get<bool>(row));
      }
      inner_->Add(input, {kept_rows.data(), kept}, {kept_states.data(), kept}, diffs);
    }
  }
  void Merge(const Accumulators& source, StateIds from, StateIds to) override {
    inner_->Merge(*static_cast<const Filtered&>(source).inner_, from, to);
  }

  void Resize(size_t states) override { inner_->Resize(states); }
  void Clear(StateIds states) override { inner_->Clear(states); }
  void KeepOnly(StateIds kept) override { inner_->KeepOnly(kept); }
  Vector Finish(StateIds states, Arena& arena) const override {
    return inner_->Finish(states, arena);
  }
  void Estimate(StateIds states, std::span<double> estimates) const override {
    inner_->Estimate(states, estimates);
  }
  size_t bytes() const override { return sizeof *this + inner_->bytes(); }
  size_t BytesOf(StateId state) const override { return inner_->BytesOf(state); }
  void Save(StateId state, ByteWriter& out) const override { inner_->Save(state, out); }
  void Load(StateId state, ByteReader& in) override { inner_->Load(state, in); }

 private:
  uint32_t column_;
  std::unique_ptr<Accumulators> inner_;
};

}  // namespace

std::unique_ptr<Accumulators> Accumulators::Make(const AggregateCall& call,
                                                 std::span<const Type> input, bool retracts) {
  std::unique_ptr<Accumulators> made = call.distinct ? MakeDistinct(call, input, retracts)
                                                     : call.function->make(call, input, retracts);
  if (call.filter) return std::make_unique<Filtered>(*call.filter, std::move(made));
  return made;
}

}  // namespace weir
