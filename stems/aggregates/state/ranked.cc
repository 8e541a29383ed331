#include "stems/aggregates/state/ranked.h"

#include <utility>

#include "stems/aggregates/adapter.h"
#include "stems/aggregates/state/counted_set.h"

namespace weir {
namespace {

template <typename Keys>
struct Ranked {
  using Key = typename Keys::Key;
  using State = CountedSet<Key>;

  void Count(State& state, const Key& key, int64_t diff) const {
    state.Add(key, diff, [&](const Key& a, const Key& b) { return keys.Less(a, b); });
  }
  void Add(State& state, const Batch& input, uint32_t row, int diff) const {
    if (!keys.IsNull(input, row)) Count(state, keys.Read(input, row), diff);
  }
  void Merge(State& to, const State& from) const {
    from.ForEach([&](const Key& key, int64_t count) { Count(to, key, count); });
  }
  RowResult<Datum> Finish(const State& state, Arena& arena) const {
    if (state.total() == 0) return std::nullopt;
    const auto at = [&](int64_t rank) { return keys.Result(state.At(rank), arena); };
    return pick({state.total(), at}, arena);
  }
  static void Save(const State& state, ByteWriter& out) { SaveCounts(state, out); }
  void Load(State& state, ByteReader& in) const {
    LoadCounts<Key>(in, [&](const Key& key, int64_t count) { Count(state, key, count); });
  }

  Keys keys;
  Pick pick;
};

}  // namespace

std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, WordKeys keys, Pick pick) {
  return Accumulate(call, Ranked<WordKeys>{keys, std::move(pick)});
}

std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, RowKeys keys, Pick pick) {
  return Accumulate(call, Ranked<RowKeys>{std::move(keys), std::move(pick)});
}

std::unique_ptr<Accumulators> MakeRanked(const AggregateCall& call, std::span<const Type> input,
                                         Pick pick) {
  const uint32_t column = call.arguments[0];
  const TypeId type = input[column].id;
  if (FitsWord(type)) return MakeRanked(call, WordKeys(column, type), std::move(pick));
  RowKeys keys(input);
  keys.Include({column});
  return MakeRanked(call, std::move(keys), std::move(pick));
}

}  // namespace weir
