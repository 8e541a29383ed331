// approx_count_distinct, by HyperLogLog. The estimator is the one in Otmar Ertl's "New cardinality
// estimation algorithms for HyperLogLog sketches", which needs no tables to correct its bias.
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "core/types/codec.h"
#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/value_counts.h"

namespace weir {
namespace {

constexpr int kIndexBits = 14;
constexpr uint32_t kRegisters = 1 << kIndexBits;
constexpr uint32_t kMaxRank = 64 - kIndexBits + 1;

// A register's index, and then in the low byte a rank: one more than a run of zeros in a hash.
using Code = uint32_t;
constexpr uint32_t IndexOf(Code code) { return code >> 8; }
constexpr uint8_t RankOf(Code code) { return code & 0xFF; }

Code CodeOf(Datum value) {
  thread_local std::string identity;
  identity.clear();
  AppendIdentity(value, identity);
  const uint64_t hash = XXH3_64bits(identity.data(), identity.size());
  const uint32_t rank = std::min<uint32_t>(std::countl_zero(hash << kIndexBits) + 1, kMaxRank);
  return static_cast<Code>(hash >> (64 - kIndexBits) << 8) | rank;
}

// The highest rank seen at each index. While few are set, only those are held.
class Registers {
 public:
  uint8_t Get(uint32_t index) const {
    if (dense_) return dense_->ranks[index];
    const auto at = std::ranges::lower_bound(sparse_, index, {}, IndexOf);
    return at != sparse_.end() && IndexOf(*at) == index ? RankOf(*at) : 0;
  }
  void Set(Code code) {
    if (dense_) {
      --dense_->histogram[std::exchange(dense_->ranks[IndexOf(code)], RankOf(code))];
      ++dense_->histogram[RankOf(code)];
      return;
    }
    auto at = std::ranges::lower_bound(sparse_, IndexOf(code), {}, IndexOf);
    if (at == sparse_.end() || IndexOf(*at) != IndexOf(code)) at = sparse_.insert(at, code);
    *at = code;
    if (RankOf(code) == 0) sparse_.erase(at);
    if (sparse_.size() < kMaxSparse) return;
    dense_ = std::make_unique<Dense>();
    for (const Code held : std::exchange(sparse_, {})) Set(held);
  }
  void Raise(Code code) {
    if (RankOf(code) > Get(IndexOf(code))) Set(code);
  }

  // Frees memory once most registers have fallen to zero.
  void Shrink() {
    if (dense_ ? kRegisters - dense_->histogram[0] > kMaxSparse / 4
               : sparse_.size() * 4 > sparse_.capacity()) {
      return;
    }
    Registers smaller;
    ForEach([&](Code code) { smaller.Set(code); });
    *this = std::move(smaller);
  }

  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (const Code code : sparse_) visit(code);
    for (uint32_t index = 0; dense_ && index < kRegisters; ++index) {
      if (dense_->ranks[index] != 0) visit((index << 8) | dense_->ranks[index]);
    }
  }

  int64_t Cardinality() const {
    Histogram histogram = dense_ ? dense_->histogram : Histogram{kRegisters};
    for (const Code code : sparse_) ++histogram[RankOf(code)];
    histogram[0] -= sparse_.size();
    if (histogram[0] == kRegisters) return 0;
    // The paper's correction for full registers is left out: it matters only near 2^64 values.
    double sum = 0;
    for (uint32_t rank = kMaxRank; rank > 0; --rank) sum = (sum + histogram[rank]) / 2;
    sum += kRegisters * Sigma(static_cast<double>(histogram[0]) / kRegisters);
    return std::llround(std::numbers::log2e / 2 * kRegisters * kRegisters / sum);
  }

  size_t bytes() const { return dense_ ? sizeof(Dense) : sparse_.capacity() * sizeof(Code); }

 private:
  static constexpr size_t kMaxSparse = 1024;
  using Histogram = std::array<uint16_t, kMaxRank + 1>;  // How many registers have each rank.
  struct Dense {
    std::array<uint8_t, kRegisters> ranks{};
    Histogram histogram{kRegisters};
  };

  // x + x^2 + 2x^4 + 4x^8 + ...
  static double Sigma(double x) {
    double sum = x;
    for (double weight = 1, before = -1; sum != before; weight *= 2) {
      x *= x;
      before = std::exchange(sum, sum + (weight * x));
    }
    return sum;
  }

  std::vector<Code> sparse_;  // Sorted.
  std::unique_ptr<Dense> dense_;
};

struct Sketch {
  using State = Registers;

  void Add(State& state, const Batch& input, uint32_t row, int /*diff*/) const {
    const Datum value = input.columns[column].GetDatum(row);
    if (!value.is_null()) state.Raise(CodeOf(value));
  }
  static void Merge(State& to, const State& from) {
    from.ForEach([&](Code code) { to.Raise(code); });
  }
  static int64_t Finish(const State& state, Arena& /*arena*/) { return state.Cardinality(); }
  static void Save(const State& state, ByteWriter& out) {
    state.ForEach([&](Code code) { out.Write(code); });
    out.Write(Code{0});
  }
  static void Load(State& state, ByteReader& in) {
    while (const auto code = in.Read<Code>()) state.Set(code);
  }

  uint32_t column;
};

// Counts the rows of each code too, so that a register can fall when its last is taken back.
struct RetractingSketch {
  struct State {
    size_t bytes() const { return registers.bytes() + codes.bytes(); }

    Registers registers;
    ValueCounts<WordKeys> codes;
  };

  static void Count(State& state, Code code, int64_t diff) {
    if (state.codes.Add(code, diff) > 0) {
      state.registers.Raise(code);
    } else if (state.registers.Get(IndexOf(code)) == RankOf(code)) {
      while (RankOf(code) > 0 && state.codes.CountOf(code) == 0) --code;
      state.registers.Set(code);
      state.registers.Shrink();
    }
  }
  void Add(State& state, const Batch& input, uint32_t row, int diff) const {
    const Datum value = input.columns[column].GetDatum(row);
    if (!value.is_null()) Count(state, CodeOf(value), diff);
  }
  static void Merge(State& to, const State& from) {
    from.codes.ForEach([&](int64_t code, int64_t count) { Count(to, code, count); });
  }
  static int64_t Finish(const State& state, Arena& /*arena*/) {
    return state.registers.Cardinality();
  }
  static void Save(const State& state, ByteWriter& out) { SaveCounts(state.codes, out); }
  static void Load(State& state, ByteReader& in) {
    LoadCounts<int64_t>(in, [&](int64_t code, int64_t count) { Count(state, code, count); });
  }

  uint32_t column;
};

std::unique_ptr<Accumulators> Make(const AggregateCall& call, std::span<const Type> /*input*/,
                                   bool retracts) {
  if (retracts) return Accumulate(call, RetractingSketch{call.arguments[0]});
  return Accumulate(call, Sketch{call.arguments[0]});
}

}  // namespace

void AddApproximateCount(AggregateList& list) {
  list.Add(
      {.name = "approx_count_distinct",
       .summary = "About `count(DISTINCT ...)`, with a standard error of 0.8%, in at most 17 kB "
                  "unless the input takes rows back.",
       .example = "approx_count_distinct(n)",
       .result = "3"},
      {kAnySlot}, kSlotOf<int64_t>, {.make = Make});
}

}  // namespace weir
