// Sums of numerics or of doubles that lose nothing, so that they depend on no order and rows can be
// taken back. A number is an integer at some scale, decimal or binary, and each scale that is in
// use has a term of its own. Nearly always there is one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/bytes.h"
#include "core/types/numeric.h"

namespace weir {

// In two's complement, lowest word first.
template <size_t kWords>
struct Words {
  using Pair = unsigned __int128;

  static Words Of(__int128 value) {
    Words result{{static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)}};
    std::fill(result.words.begin() + 2, result.words.end(), static_cast<uint64_t>(value >> 127));
    return result;
  }
  // `sign` times the square.
  static Words SquareOf(__int128 value, int sign) {
    const Pair size = value < 0 ? -value : value;
    const Pair low = static_cast<uint64_t>(size);
    const Pair high = size >> 64;
    const Pair bottom = low * low;
    const Pair middle = (2 * low * high) + (bottom >> 64);
    const Pair top = (high * high) + (middle >> 64);
    Words result{{static_cast<uint64_t>(bottom), static_cast<uint64_t>(middle),
                  static_cast<uint64_t>(top), static_cast<uint64_t>(top >> 64)}};
    if (sign < 0) {
      for (uint64_t& word : result.words) word = ~word;
      result += Of(1);
    }
    return result;
  }

  void operator+=(const Words& other) {
    const Pair low = Low() + other.Low();
    uint64_t carry = low < other.Low() ? 1 : 0;
    words[0] = static_cast<uint64_t>(low);
    words[1] = static_cast<uint64_t>(low >> 64);
#pragma GCC unroll 4
    for (size_t i = 2; i < kWords; ++i) {
      const Pair sum = Pair{words[i]} + other.words[i] + carry;
      words[i] = static_cast<uint64_t>(sum);
      carry = static_cast<uint64_t>(sum >> 64);
    }
  }
  Pair Low() const { return (Pair{words[1]} << 64) | words[0]; }
  // If it fits.
  std::optional<__int128> Narrow() const {
    const auto value = static_cast<__int128>(Low());
    for (size_t i = 2; i < kWords; ++i) {
      if (words[i] != static_cast<uint64_t>(value >> 127)) return std::nullopt;
    }
    return value;
  }

  std::array<uint64_t, kWords> words{};
};

// Each is wide enough for 2^63 rows.
struct Sums {
  static Sums Of(__int128 digits, int diff) { return {Words<3>::Of(diff < 0 ? -digits : digits)}; }
  void operator+=(const Sums& other) { sum += other.sum; }

  Words<3> sum;
};
struct SumsAndSquares {
  static SumsAndSquares Of(__int128 digits, int diff) {
    return {Sums::Of(digits, diff).sum, Words<5>::SquareOf(digits, diff)};
  }
  void operator+=(const SumsAndSquares& other) {
    sum += other.sum;
    squares += other.squares;
  }

  Words<3> sum;
  Words<5> squares;
};

// Stand-ins for a scale, under which values that have no digits are counted.
enum Special : int64_t { kMinusZero = 1'000'000, kMinusInfinity, kInfinity, kNan };

template <typename Totals>
class ExactTotals {
 public:
  struct Term {
    int64_t scale = 0;  // The digits are to be divided by ten, or by two, to this power.
    int64_t count = 0;
    Totals totals;
  };

  void Add(Numeric value, int diff) {
    if (IsFinite(value)) [[likely]] {
      Add({value.scale, diff, Totals::Of(value.digits(), diff)});
    } else {
      Add({IsNan(value) ? kNan : (Signum(value) > 0 ? kInfinity : kMinusInfinity), diff});
    }
  }
  void Add(double value, int diff) {
    // Scales are 64 apart. This one serves from 2^-24 to 2^40, where most numbers are.
    constexpr int kUsualScale = 76;
    if (value == 0) return Add({std::signbit(value) ? int64_t{kMinusZero} : kUsualScale, diff});
    if (!std::isfinite(value)) {
      return Add({std::isnan(value) ? kNan : (value > 0 ? kInfinity : kMinusInfinity), diff});
    }
    const auto bits = std::bit_cast<uint64_t>(value);
    const int biased = static_cast<int>(bits >> 52) & 0x7FF;
    const uint64_t mantissa = (bits & ((1ULL << 52) - 1)) | (biased == 0 ? 0 : 1ULL << 52);
    const int exponent = std::max(biased, 1) - 1075;
    const int shift = (exponent + kUsualScale) & 63;
    const __int128 digits = __int128{mantissa} << shift;
    Add({shift - exponent, diff, Totals::Of(value < 0 ? -digits : digits, diff)});
  }
  void Merge(const ExactTotals& other) {
    if (!other.many_) [[likely]] {
      if (other.one_.count != 0) Add(other.one_);
      return;
    }
    for (const Term& term : *other.many_) Add(term);
  }

  // Those that have rows, in no fixed order.
  std::span<const Term> terms() const {
    if (many_) return *many_;
    return {&one_, one_.count == 0 ? 0U : 1U};
  }
  int64_t count() const {
    int64_t count = 0;
    for (const Term& term : terms()) count += term.count;
    return count;
  }

  size_t bytes() const { return many_ ? sizeof *many_ + (many_->capacity() * sizeof(Term)) : 0; }
  void Save(ByteWriter& out) const {
    out.Write(static_cast<uint32_t>(terms().size()));
    for (const Term& term : terms()) out.Write(term);
  }
  void Load(ByteReader& in) {
    for (auto left = in.Read<uint32_t>(); left > 0; --left) Add(in.Read<Term>());
  }

 private:
  [[gnu::always_inline]] static void AddTo(Term& to, const Term& term) {
    to.scale = term.scale;
    to.count += term.count;
    to.totals += term.totals;
  }
  [[gnu::always_inline]] void Add(const Term& term) {
    if (!many_ && (one_.scale == term.scale || one_.count == 0)) [[likely]] {
      AddTo(one_, term);
    } else {
      AddAmongMany(term);
    }
  }
  [[gnu::noinline]] void AddAmongMany(Term term) {
    if (!many_) many_ = std::make_unique<std::vector<Term>>(1, one_);
    auto to = std::ranges::find(*many_, term.scale, &Term::scale);
    if (to == many_->end()) to = many_->emplace(to);
    AddTo(*to, term);
    if (to->count == 0) many_->erase(to);
    if (many_->size() == 1) {
      one_ = many_->front();
      many_.reset();
    }
  }

  Term one_;
  std::unique_ptr<std::vector<Term>> many_;  // If it is set, it has all of the terms.
};

// What aggregates whose state is an ExactTotals have in common. `Number` is Numeric or double.
template <typename Totals, typename Number>
struct ExactAggregate {
  using State = ExactTotals<Totals>;

  template <typename T>
  static void Add(State& state, const T& value, int diff) {
    if constexpr (std::is_integral_v<T>) {
      state.Add(Numeric::Of(value), diff);
    } else {
      state.Add(Number{value}, diff);
    }
  }
  static void Merge(State& to, const State& from) { to.Merge(from); }
  static void Save(const State& state, ByteWriter& out) { state.Save(out); }
  static void Load(State& state, ByteReader& in) { state.Load(in); }
};

}  // namespace weir
