#include "stems/aggregates/distinct.h"

#include <utility>
#include <vector>

#include "stems/aggregates/adapter.h"
#include "stems/aggregates/state/value_counts.h"
#include "stems/change_buffer.h"

namespace weir {
namespace {

// Values reach the inner aggregate in no fixed order, so its result must not depend on their order.
template <typename Counts>
class Distinct final : public Accumulators {
 public:
  using Keys = typename Counts::Keys;
  using Key = typename Keys::Key;

  Distinct(Keys keys, std::vector<Type> types, bool keeps_null, std::unique_ptr<Accumulators> inner)
      : keys_(std::move(keys)),
        types_(std::move(types)),
        keeps_null_(keeps_null),
        inner_(std::move(inner)) {}

  void Resize(size_t states) override {
    seen_.Resize(states);
    inner_->Resize(states);
  }
  void Clear(StateIds states) override {
    seen_.Clear(states);
    inner_->Clear(states);
  }
  void KeepOnly(StateIds kept) override {
    seen_.KeepOnly(kept);
    inner_->KeepOnly(kept);
  }

  void Add(const Batch& input, RowIndexes rows, StateIds states,
           std::span<const int8_t> diffs) override {
    Forward([&](ChangeBuffer& passed) {
      for (size_t i = 0; i < states.size(); ++i) {
        const uint32_t row = rows.empty() ? i : rows[i];
        if (!keeps_null_ && keys_.IsNull(input, row)) continue;
        Count(states[i], keys_.Read(input, row), diffs.empty() ? 1 : diffs[row], passed);
      }
    });
  }
  void Merge(const Accumulators& source, StateIds from, StateIds to) override {
    const StateArray<Counts>& others = static_cast<const Distinct&>(source).seen_;
    Forward([&](ChangeBuffer& passed) {
      for (size_t i = 0; i < from.size(); ++i) {
        others[from[i]].ForEach(
            [&](const Key& key, int64_t count) { Count(to[i], key, count, passed); });
      }
    });
  }

  Vector Finish(StateIds states, Arena& arena) const override {
    return inner_->Finish(states, arena);
  }
  void Estimate(StateIds states, std::span<double> estimates) const override {
    inner_->Estimate(states, estimates);
  }

  size_t bytes() const override { return sizeof *this + seen_.bytes() + inner_->bytes(); }
  size_t BytesOf(StateId state) const override {
    return seen_.BytesOf(state) + inner_->BytesOf(state);
  }

  void Save(StateId state, ByteWriter& out) const override { SaveCounts(seen_[state], out); }
  void Load(StateId state, ByteReader& in) override {
    Forward([&](ChangeBuffer& passed) {
      LoadCounts<Key>(in, [&](const Key& key, int64_t count) { Count(state, key, count, passed); });
    });
  }

 private:
  // Adds to the inner aggregate the rows that `produce` passes, each under its state.
  template <typename Producer>
  void Forward(Producer produce) {
    const auto add = [&](const Changes& changes) {
      inner_->Add(changes.rows, {}, changes.owners, changes.diffs);
    };
    ChangeBuffer passed(types_, add);
    produce(passed);
    passed.Flush();
  }

  void Count(StateId state, const Key& key, int64_t diff, ChangeBuffer& passed) {
    const auto pass = [&](const Key& spelling, int sign) {
      passed.Begin(state, sign);
      keys_.AddTo(passed, spelling);
    };
    seen_.Update(state, [&](Counts& counts) {
      counts.Add(keys_, key, diff, [&](ValueTally<Key> before, ValueTally<Key> after) {
        if (before.count > 0 && after.count > 0 && before.spelling == after.spelling) return;
        if (before.count > 0) pass(before.spelling, -1);
        if (after.count > 0) pass(after.spelling, 1);
      });
    });
  }

  Keys keys_;
  std::vector<Type> types_;
  bool keeps_null_;
  StateArray<Counts> seen_;
  std::unique_ptr<Accumulators> inner_;
};

}  // namespace

std::unique_ptr<Accumulators> MakeDistinct(const AggregateCall& call, std::span<const Type> input,
                                           bool retracts) {
  RowKeys keys(input);
  AggregateCall inner_call = call;
  for (uint32_t& argument : inner_call.arguments) argument = keys.Include({argument});
  for (SortKey& key : inner_call.order) key.column = keys.Include({key.column});
  // As in PostgreSQL, which finds distinct values by sorting them.
  const bool ordered = call.function->order_matters;
  if (ordered) {
    for (const uint32_t argument : inner_call.arguments) inner_call.order.push_back({argument});
  }
  // One spelling of a value may replace another. Floats are then also summed exactly.
  std::unique_ptr<Accumulators> inner =
      call.function->make(inner_call, keys.types(), retracts || !keys.exact());
  return WithCounts(keys, ordered, [&]<typename Counts>(typename Counts::Keys chosen) {
    return std::unique_ptr<Accumulators>(std::make_unique<Distinct<Counts>>(
        std::move(chosen), keys.types(), ordered, std::move(inner)));
  });
}

}  // namespace weir
