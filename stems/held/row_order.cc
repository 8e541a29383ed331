#include "stems/held/row_order.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <limits>

#include "core/types/interval.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

using Prefix = RowOrder::Prefix;
constexpr Prefix kSignBit = Prefix{1} << 63;
constexpr Prefix kLastPrefix = std::numeric_limits<Prefix>::max();

Prefix LeadingBytes(const void* bytes, size_t size) {
  uint64_t word = 0;
  if (size > 0) std::memcpy(&word, bytes, std::min(size, sizeof word));
  return std::endian::native == std::endian::little ? __builtin_bswap64(word) : word;
}

template <typename T>
Prefix Ascending(const T& value) {
  if constexpr (std::integral<T>) {
    return static_cast<Prefix>(int64_t{value}) ^ kSignBit;
  } else if constexpr (std::floating_point<T>) {
    if (std::isnan(value)) return kLastPrefix;
    const auto bits = std::bit_cast<Prefix>(double{value} + 0.0);  // The sum is never -0.
    return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else if constexpr (std::is_same_v<T, Numeric>) {
    return Ascending(ToDouble(value));
  } else if constexpr (std::is_same_v<T, Date>) {
    return Ascending(value.days);
  } else if constexpr (AnyTimestamp<T>) {
    return Ascending(value.micros);
  } else if constexpr (std::is_same_v<T, Interval>) {
    return Ascending(static_cast<int64_t>(
        std::clamp<__int128>(TotalMicros(value), kMinusInfiniteMicros, kInfiniteMicros)));
  } else if constexpr (std::is_same_v<T, Text>) {
    return LeadingBytes(value.data(), value.size());
  } else if constexpr (std::is_same_v<T, Uuid>) {
    return LeadingBytes(value.bytes.data(), value.bytes.size());
  } else {
    return 0;
  }
}

template <typename T>
Prefix OfValue(const T& value, const SortKey& key) {
  return key.descending ? ~Ascending(value) : Ascending(value);
}

Prefix OfNull(const SortKey& key) { return key.nulls_first ? 0 : kLastPrefix; }

Prefix OfDatum(Datum value, const SortKey& key) {
  if (value.is_null()) return OfNull(key);
  return value.Visit([&](const auto& typed) { return OfValue(typed, key); });
}

// Two values for which this holds are equal if their prefixes are.
template <typename T>
bool FitsPrefix(const T& value) {
  if constexpr (std::is_same_v<T, Numeric>) {
    constexpr int kDigits = std::numeric_limits<double>::digits10;
    return IsFinite(value) && value.scale <= kDigits && Magnitude(value) < kPowersOfTen[kDigits];
  } else if constexpr (std::is_same_v<T, Text>) {
    return value.size() <= sizeof(Prefix);
  } else {
    return std::is_arithmetic_v<T> || std::is_same_v<T, Date> || AnyTimestamp<T>;
  }
}

}  // namespace

RowLayout::RowLayout(std::span<const Type> types) {
  for (const Type type : types) {
    columns_.push_back(
        {type.id, IsVariableLength(type.id) ? 0 : static_cast<uint32_t>(WidthOf(type.id))});
  }
}

RowOrder::RowOrder(std::span<const Type> types, uint32_t keys, std::span<const SortKey> order,
                   bool total)
    : layout_(types) {
  for (const SortKey& key : order) {
    if (key.column >= keys) order_.push_back(key);
  }
  leading_ = order_;
  for (uint32_t column = keys; total && column < types.size() && leading_.size() < 2; ++column) {
    if (leading_.empty() || leading_.front().column != column) leading_.push_back({column});
  }
}

RowOrder::Digest RowOrder::DigestOf(std::string_view row) const {
  if (leading_.empty()) return {};
  const Datum value = layout_.At(row, leading_[0].column);
  const Prefix first = OfDatum(value, leading_[0]);
  if (value.is_null() || !value.Visit([](const auto& typed) { return FitsPrefix(typed); })) {
    return {first, 0};
  }
  if (leading_.size() == 1) return {first, 1};
  return {first, OfDatum(layout_.At(row, leading_[1].column), leading_[1]) | 1};
}

void RowOrder::PrefixesOf(const Batch& rows, std::span<Prefix> prefixes) const {
  if (leading_.empty()) {
    std::ranges::fill(prefixes, 0);
    return;
  }
  const SortKey key = leading_.front();
  const Vector column = rows.columns[key.column];
  VisitType(column.type().id, [&]<typename T>(T) {
    for (uint32_t row = 0; row < prefixes.size(); ++row) {
      prefixes[row] =
          column.state(row) == RowState::kValue ? OfValue(column.Get<T>(row), key) : OfNull(key);
    }
  });
}

int RowOrder::Compare(std::string_view a, std::string_view b) const {
  for (const SortKey& key : order_) {
    const int sign = weir::Compare(layout_.At(a, key.column), layout_.At(b, key.column), key);
    if (sign != 0) return sign;
  }
  return 0;
}

int RowOrder::BreakTie(std::string_view a, std::string_view b) const {
  const int spelling = a.compare(b);
  if (spelling == 0) return 0;
  const char* in_a = a.data();
  const char* in_b = b.data();
  for (size_t column = 0; column < layout_.size(); ++column) {
    const int sign = weir::Compare(layout_.Read(column, in_a), layout_.Read(column, in_b), {});
    if (sign != 0) return sign;
  }
  return spelling;
}

}  // namespace weir
