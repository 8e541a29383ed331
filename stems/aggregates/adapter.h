// Turns an aggregate that is written for one state into Accumulators. The aggregate has:
//
//   struct State;                                    Empty when it is made.
//   using Inputs = TypeList<...>;                    The types that its one argument may have,
//   void Add(State&, T value, int diff);             and a function that never gets a NULL;
//   void Add(State&, const Batch&, uint32_t row, int diff);   or else one that gets every row.
//   void Merge(State& to, const State& from);
//   R Finish(const State&, Arena&);                  R is a value, or a RowResult of one;
//   void Finish(const State&, Vector&, uint32_t row);         or else one that sets the result.
//   double Estimate(const State&);                   Optional.
//
// A state that is not trivially copyable has bytes(), the memory that it owns, and its aggregate
// has Save(const State&, ByteWriter&) and Load(State&, ByteReader&).
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/functions/type_lists.h"
#include "stems/aggregates/accumulators.h"
#include "stems/aggregates/state/estimates.h"
#include "stems/groups/paged_array.h"

namespace weir {

// States by number, and the sum of the memory that they own.
template <typename State>
class StateArray {
 public:
  static constexpr bool kPlain = std::is_trivially_copyable_v<State>;

  const State& operator[](StateId id) const { return states_[id]; }
  void Prefetch(StateId id) const { __builtin_prefetch(&states_[id]); }
  template <typename Change>
  void Update(StateId id, Change change) {
    State& state = states_[id];
    if constexpr (!kPlain) owned_bytes_ -= state.bytes();
    change(state);
    if constexpr (!kPlain) owned_bytes_ += state.bytes();
  }

  void Resize(size_t count) {
    for (size_t id = count; id < states_.size(); ++id) owned_bytes_ -= OwnedBy(states_[id]);
    states_.Resize(count);
  }
  void Clear(StateIds ids) {
    // Assigning an empty string would keep its buffer, so the old state is moved out first.
    for (const StateId id : ids) Update(id, [](State& state) { std::exchange(state, State{}); });
  }
  void KeepOnly(StateIds kept) {
    states_.KeepOnly(kept);
    owned_bytes_ = 0;
    for (size_t id = 0; id < kept.size(); ++id) owned_bytes_ += OwnedBy(states_[id]);
  }

  size_t bytes() const { return states_.bytes() + owned_bytes_; }
  size_t BytesOf(StateId id) const { return sizeof(State) + OwnedBy(states_[id]); }

 private:
  static size_t OwnedBy([[maybe_unused]] const State& state) {
    if constexpr (kPlain) {
      return 0;
    } else {
      return state.bytes();
    }
  }

  PagedArray<State> states_;
  size_t owned_bytes_ = 0;
};

template <typename Aggregate>
class AggregateAdapter final : public Accumulators {
 public:
  AggregateAdapter(const AggregateCall& call, Aggregate aggregate)
      : aggregate_(std::move(aggregate)),
        type_(call.type),
        argument_(call.arguments.empty() ? 0 : call.arguments[0]) {}

  void Resize(size_t states) override { states_.Resize(states); }
  void Clear(StateIds states) override { states_.Clear(states); }
  void KeepOnly(StateIds kept) override { states_.KeepOnly(kept); }

  void Add(const Batch& input, RowIndexes rows, StateIds states,
           std::span<const int8_t> diffs) override {
    if constexpr (requires { typename Aggregate::Inputs; }) {
      const Vector column = input.columns[argument_];
      ForEach(typename Aggregate::Inputs{}, [&]<typename T>(T) {
        if (column.type().id != kTypeIdOf<T>) return;
        AddEach(rows, states, diffs, [this, column](State& state, uint32_t row, int diff) {
          if (column.state(row) == RowState::kValue)
            aggregate_.Add(state, column.Get<T>(row), diff);
        });
      });
    } else {
      AddEach(rows, states, diffs, [&](State& state, uint32_t row, int diff) {
        aggregate_.Add(state, input, row, diff);
      });
    }
  }

  void Merge(const Accumulators& source, StateIds from, StateIds to) override {
    const StateArray<State>& others = static_cast<const AggregateAdapter&>(source).states_;
    for (size_t i = 0; i < from.size(); ++i) {
      states_.Update(to[i], [&](State& state) { aggregate_.Merge(state, others[from[i]]); });
    }
  }

  Vector Finish(StateIds states, Arena& arena) const override {
    for (const StateId state : states) states_.Prefetch(state);
    Vector results = Vector::Allocate(type_, states.size(), arena);
    for (uint32_t i = 0; i < states.size(); ++i) {
      if constexpr (requires(const State& state) { aggregate_.Finish(state, arena); }) {
        results.Set(i, aggregate_.Finish(states_[states[i]], arena));
      } else {
        aggregate_.Finish(states_[states[i]], results, i);
      }
    }
    return results;
  }

  void Estimate(StateIds states, std::span<double> estimates) const override {
    for (size_t i = 0; i < states.size(); ++i) {
      if constexpr (requires(const State& state) { aggregate_.Estimate(state); }) {
        estimates[i] = aggregate_.Estimate(states_[states[i]]);
      } else {
        estimates[i] = kNoEstimate;
      }
    }
  }

  size_t bytes() const override { return sizeof *this + states_.bytes(); }
  size_t BytesOf(StateId state) const override { return states_.BytesOf(state); }

  void Save(StateId state, ByteWriter& out) const override {
    if constexpr (StateArray<State>::kPlain) {
      out.Write(std::bit_cast<Image>(states_[state]));
    } else {
      aggregate_.Save(states_[state], out);
    }
  }

  void Load(StateId id, ByteReader& in) override {
    states_.Update(id, [&](State& state) {
      if constexpr (StateArray<State>::kPlain) {
        state = std::bit_cast<State>(in.Read<Image>());
      } else {
        aggregate_.Load(state, in);
      }
    });
  }

 private:
  using State = typename Aggregate::State;
  using Image = std::array<std::byte, sizeof(State)>;

  template <typename AddRow>
  void AddEach(RowIndexes rows, StateIds states, std::span<const int8_t> diffs, AddRow add) {
    const auto loop = [&](auto diff_of) {
      for (size_t i = 0; i < states.size(); ++i) {
        const uint32_t row = rows.empty() ? i : rows[i];
        states_.Update(states[i], [&](State& state) { add(state, row, diff_of(row)); });
      }
    };
    if (StateArray<State>::kPlain && diffs.empty()) {
      loop([](uint32_t) { return 1; });
    } else {
      loop([diffs](uint32_t row) { return diffs.empty() ? 1 : diffs[row]; });
    }
  }

  Aggregate aggregate_;
  Type type_;
  uint32_t argument_;
  StateArray<State> states_;
};

template <typename Aggregate>
std::unique_ptr<Accumulators> Accumulate(const AggregateCall& call, Aggregate aggregate) {
  return std::make_unique<AggregateAdapter<Aggregate>>(call, std::move(aggregate));
}

// AggregateFunction::make for aggregates that need no settings.
template <typename Aggregate, typename Retracting = Aggregate>
std::unique_ptr<Accumulators> MakeAggregate(const AggregateCall& call,
                                            std::span<const Type> /*input*/, bool retracts) {
  return retracts ? Accumulate(call, Retracting{}) : Accumulate(call, Aggregate{});
}

}  // namespace weir
