// count, bool_and and bool_or.
#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"

namespace weir {
namespace {

struct Counter {
  using State = int64_t;

  static void Merge(State& to, State from) { to += from; }
  static int64_t Finish(State count, Arena& /*arena*/) { return count; }
  static double Estimate(State count) { return static_cast<double>(count); }
};

struct CountRows : Counter {
  static void Add(State& count, const Batch& /*input*/, uint32_t /*row*/, int diff) {
    count += diff;
  }
};

struct CountValues : Counter {
  void Add(State& count, const Batch& input, uint32_t row, int diff) const {
    count += input.columns[column].state(row) == RowState::kValue ? diff : 0;
  }

  uint32_t column;
};

std::unique_ptr<Accumulators> MakeCountValues(const AggregateCall& call,
                                              std::span<const Type> /*input*/, bool /*retracts*/) {
  return Accumulate(call, CountValues{.column = call.arguments[0]});
}

// The result is kDecisive if any value is.
template <bool kDecisive>
struct Vote {
  using Inputs = TypeList<bool>;
  struct State {
    int64_t count = 0;
    int64_t decisive = 0;
  };

  static void Add(State& state, bool value, int diff) {
    Merge(state, {diff, value == kDecisive ? diff : 0});
  }
  static void Merge(State& to, const State& from) {
    to.count += from.count;
    to.decisive += from.decisive;
  }
  static RowResult<bool> Finish(const State& state, Arena& /*arena*/) {
    if (state.count == 0) return std::nullopt;
    return state.decisive > 0 ? kDecisive : !kDecisive;
  }
};

}  // namespace

void AddCounts(AggregateList& list) {
  list.Add({.name = "count",
            .summary = "The number of rows, written `count(*)`. It is 0 for none.",
            .example = "count(*)",
            .result = "5"},
           {}, kSlotOf<int64_t>, {.light = true, .make = MakeAggregate<CountRows>});
  list.Add({.name = "count",
            .summary = "The number of values that are not NULL.",
            .example = "count(n)",
            .result = "4"},
           {kAnySlot}, kSlotOf<int64_t>, {.light = true, .make = MakeCountValues});

  const auto add_vote = [&](const FunctionDoc& doc, auto make) {
    list.Add(doc, {kSlotOf<bool>}, kSlotOf<bool>, {.light = true, .make = make});
  };
  add_vote({.name = "bool_and",
            .summary = "Whether every value is true.",
            .example = "bool_and(n > 1)",
            .result = "f"},
           MakeAggregate<Vote<false>>);
  add_vote({.name = "every",
            .summary = "The same as `bool_and`.",
            .example = "every(n > 0)",
            .result = "t"},
           MakeAggregate<Vote<false>>);
  add_vote({.name = "bool_or",
            .summary = "Whether any value is true.",
            .example = "bool_or(n > 1)",
            .result = "t"},
           MakeAggregate<Vote<true>>);
}

}  // namespace weir
