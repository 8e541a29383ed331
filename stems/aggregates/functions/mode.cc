// The most frequent value.
#include <utility>

#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/counted_set.h"
#include "stems/aggregates/state/value_counts.h"

namespace weir {
namespace {

template <typename Key>
struct Standing {
  bool operator==(const Standing&) const = default;
  friend size_t OwnedBytes(const Standing& standing) { return OwnedBytes(standing.value); }

  int64_t count;
  Key value;
};

template <typename Counts>
struct Mode {
  using Key = typename Counts::Key;
  struct State {
    size_t bytes() const { return counts.bytes() + standings.bytes(); }

    Counts counts;
    CountedSet<Standing<Key>> standings;  // The winner first.
  };

  void Count(State& state, const Key& key, int64_t diff) const {
    const auto ahead = [&](const Standing<Key>& a, const Standing<Key>& b) {
      if (a.count != b.count) return a.count > b.count;
      return descending ? keys.Less(b.value, a.value) : keys.Less(a.value, b.value);
    };
    state.counts.Add(keys, key, diff, [&](ValueTally<Key> before, ValueTally<Key> after) {
      if (after.count > 0) state.standings.Add({after.count, after.spelling}, 1, ahead);
      if (before.count > 0) state.standings.Add({before.count, before.spelling}, -1, ahead);
    });
  }
  void Add(State& state, const Batch& input, uint32_t row, int diff) const {
    if (!keys.IsNull(input, row)) Count(state, keys.Read(input, row), diff);
  }
  void Merge(State& to, const State& from) const {
    from.counts.ForEach([&](const Key& key, int64_t count) { Count(to, key, count); });
  }
  RowResult<Datum> Finish(const State& state, Arena& arena) const {
    if (state.standings.total() == 0) return std::nullopt;
    return keys.Result(state.standings.At(0).value, arena);
  }
  static void Save(const State& state, ByteWriter& out) { SaveCounts(state.counts, out); }
  void Load(State& state, ByteReader& in) const {
    LoadCounts<Key>(in, [&](const Key& key, int64_t count) { Count(state, key, count); });
  }

  typename Counts::Keys keys;
  bool descending;
};

std::unique_ptr<Accumulators> Make(const AggregateCall& call, std::span<const Type> input,
                                   bool /*retracts*/) {
  RowKeys keys(input);
  keys.Include({call.arguments[0]});
  return WithCounts(keys, /*holds_null=*/false, [&]<typename Counts>(typename Counts::Keys chosen) {
    return Accumulate(call, Mode<Counts>{std::move(chosen), call.order[0].descending});
  });
}

}  // namespace

void AddMode(AggregateList& list) {
  list.Add({.name = "mode",
            .summary = "The most frequent value. A tie goes to the first in the order.",
            .example = "mode() WITHIN GROUP (ORDER BY n)",
            .result = "2"},
           {kElementSlot}, kElementSlot, {.ordered_set = true, .make = Make});
}

}  // namespace weir
