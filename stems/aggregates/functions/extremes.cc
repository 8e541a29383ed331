// min, max, arg_min and arg_max. Each keeps only its best row, unless rows can be taken back.
#include <algorithm>
#include <string>
#include <utility>

#include "core/types/numeric.h"
#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/ranked.h"

namespace weir {
namespace {

enum class End : uint8_t { kLeast, kGreatest };

struct BestWord {
  using Inputs = WordTypes;
  struct State {
    int64_t best = std::numeric_limits<int64_t>::min();  // The greatest word ^ flip.
    int64_t has_value = 0;
  };

  template <typename T>
  void Add(State& state, T value, int /*diff*/) const {
    Merge(state, {ToWord(value) ^ flip, 1});
  }
  static void Merge(State& to, const State& from) {
    to.best = std::max(to.best, from.best);
    to.has_value |= from.has_value;
  }
  void Finish(const State& state, Vector& results, uint32_t row) const {
    VisitWordType(type, [&]<typename T>(T) { results.Set(row, FromWord<T>(state.best ^ flip)); });
    if (state.has_value == 0) results.SetState(row, RowState::kNull);
  }
  double Estimate(const State& state) const {
    if (state.has_value == 0) return kNoEstimate;
    const int64_t word = state.best ^ flip;
    if (type == TypeId::kFloat64 || type == TypeId::kFloat32) return FromWord<double>(word);
    const bool is_integer =
        type == TypeId::kInt64 || type == TypeId::kInt32 || type == TypeId::kInt16;
    return is_integer ? static_cast<double>(word) : kNoEstimate;
  }

  TypeId type;
  int64_t flip;  // All ones reverses the order.
};

// As in PostgreSQL, the later of two equal values wins.
struct BestNumeric {
  using Inputs = TypeList<Numeric>;
  static constexpr int32_t kEmpty = -1;
  struct State {
    Numeric best{.scale = kEmpty};
  };

  void Add(State& state, const Numeric& value, int /*diff*/) const { Merge(state, {value}); }
  void Merge(State& to, const State& from) const {
    const Numeric& a = from.best;
    const Numeric& b = to.best;
    if (a.scale == b.scale && a.kind == b.kind) [[likely]] {
      if ((a.digits() > b.digits()) == (end == End::kGreatest)) to = from;
    } else if (a.scale != kEmpty &&
               (b.scale == kEmpty ||
                (end == End::kGreatest ? Compare(a, b) : Compare(b, a)) >= 0)) {
      to = from;
    }
  }
  static RowResult<Numeric> Finish(const State& state, Arena& /*arena*/) {
    if (state.best.scale == kEmpty) return std::nullopt;
    return state.best;
  }
  static double Estimate(const State& state) {
    return state.best.scale == kEmpty ? kNoEstimate : RoughDouble(state.best);
  }

  End end;
};

struct BestRow {
  struct State {
    size_t bytes() const { return OwnedBytes(best); }

    std::string best;  // Empty if there is none.
  };

  void Offer(State& state, const std::string& key) const {
    if (!state.best.empty()) {
      const int order = keys.Compare(key, state.best, compared_fields);
      if (order == 0 ? !later_wins : (order > 0) != (end == End::kGreatest)) return;
    }
    state.best = key;
    if (state.best.capacity() > 2 * key.size()) state.best.shrink_to_fit();
  }
  void Add(State& state, const Batch& input, uint32_t row, int /*diff*/) const {
    if (!keys.IsNull(input, row)) Offer(state, keys.Read(input, row));
  }
  void Merge(State& to, const State& from) const {
    if (!from.best.empty()) Offer(to, from.best);
  }
  RowResult<Datum> Finish(const State& state, Arena& arena) const {
    if (state.best.empty()) return std::nullopt;
    return keys.Result(state.best, arena);
  }
  static void Save(const State& state, ByteWriter& out) { out.WriteBytes(state.best); }
  static void Load(State& state, ByteReader& in) { state.best = in.ReadBytes(); }

  RowKeys keys;
  size_t compared_fields;
  End end;
  bool later_wins;
};

template <End kEnd>
RowResult<Datum> PickEnd(const Ranks& ranks, Arena& /*arena*/) {
  return ranks.at(kEnd == End::kLeast ? 0 : ranks.count - 1);
}

template <End kEnd>
std::unique_ptr<Accumulators> MakeExtreme(const AggregateCall& call, std::span<const Type> input,
                                          bool retracts) {
  if (retracts) return MakeRanked(call, input, PickEnd<kEnd>);
  const TypeId type = call.type.id;
  if (FitsWord(type)) return Accumulate(call, BestWord{type, kEnd == End::kLeast ? -1 : 0});
  if (type == TypeId::kNumeric) return Accumulate(call, BestNumeric{kEnd});
  RowKeys keys(input);
  keys.Include({call.arguments[0]});
  return Accumulate(call, BestRow{std::move(keys), 1, kEnd, /*later_wins=*/true});
}

// A tie goes to the first row for the least, and to the last for the greatest: in the call's order,
// and then by arrival or, where rows can be taken back, by value.
template <End kEnd>
std::unique_ptr<Accumulators> MakeArgument(const AggregateCall& call, std::span<const Type> input,
                                           bool retracts) {
  RowKeys keys(input);
  keys.Include({call.arguments[1]});
  for (const SortKey& key : call.order) keys.Include(key);
  const size_t compared_fields = keys.fields().size();
  keys.SetResult(keys.Include({call.arguments[0]}));
  if (retracts) return MakeRanked(call, std::move(keys), PickEnd<kEnd>);
  return Accumulate(call, BestRow{std::move(keys), compared_fields, kEnd, kEnd == End::kGreatest});
}

}  // namespace

void AddExtremes(AggregateList& list) {
  list.Add({.name = "min", .summary = "The least value.", .example = "min(s)", .result = "a"},
           {kElementSlot}, kElementSlot, {.light = true, .make = MakeExtreme<End::kLeast>});
  list.Add({.name = "max", .summary = "The greatest value.", .example = "max(n)", .result = "7"},
           {kElementSlot}, kElementSlot, {.light = true, .make = MakeExtreme<End::kGreatest>});

  const auto add = [&](const FunctionDoc& doc, auto make) {
    list.Add(doc, {kElementSlot, kAnySlot}, kElementSlot,
             {.order_matters = true, .light = true, .make = make});
  };
  add({.name = "arg_min",
       .summary = "The first argument, NULL or not, of the row whose second is least. A tie goes "
                  "to the first row, or to the least value if the input takes rows back.",
       .example = "arg_min(s, n)",
       .result = "b"},
      MakeArgument<End::kLeast>);
  add({.name = "arg_max",
       .summary = "The first argument, NULL or not, of the row whose second is greatest. A tie "
                  "goes to the last row, or to the greatest value if the input takes rows back.",
       .example = "arg_max(s, n)",
       .result = "d"},
      MakeArgument<End::kGreatest>);
  add({.name = "min_by",
       .summary = "The same as `arg_min`.",
       .example = "min_by(n, s)",
       .result = "2"},
      MakeArgument<End::kLeast>);
  add({.name = "max_by",
       .summary = "The same as `arg_max`.",
       .example = "max_by(s, -n)",
       .result = "b"},
      MakeArgument<End::kGreatest>);
}

}  // namespace weir
