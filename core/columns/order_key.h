// Reduces a value to 64 bits that sort as it does: if a < b then key(a) <= key(b), and equal values
// have equal keys. Indexes and sorts compare keys, and look at values only where the keys tie.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>

#include "core/columns/sort_key.h"
#include "core/types/interval.h"
#include "core/types/numeric.h"

namespace weir {

// The first eight bytes, or fewer followed by zeros, as a number that sorts as they do.
inline uint64_t BigEndianPrefix(const void* bytes, size_t size) {
  uint64_t key = 0;
  if (size >= sizeof key) {
    std::memcpy(&key, bytes, sizeof key);
    return __builtin_bswap64(key);
  }
  for (size_t i = 0; i < size; ++i)
    key |= uint64_t{static_cast<const uint8_t*>(bytes)[i]} << (56 - (8 * i));
  return key;
}

uint64_t OrderKeyOf(std::same_as<bool> auto value) { return value ? 1 : 0; }
uint64_t OrderKeyOf(std::signed_integral auto value) {
  return static_cast<uint64_t>(int64_t{value}) ^ (uint64_t{1} << 63);
}
uint64_t OrderKeyOf(std::floating_point auto value) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  if (std::isnan(value)) return UINT64_MAX;
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);  // The addition turns -0 into 0.
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}
inline uint64_t OrderKeyOf(const Numeric& value) { return OrderKeyOf(ToDouble(value)); }
inline uint64_t OrderKeyOf(Date value) { return OrderKeyOf(value.days); }
inline uint64_t OrderKeyOf(Timestamp value) { return OrderKeyOf(value.micros); }
inline uint64_t OrderKeyOf(TimestampTz value) { return OrderKeyOf(value.micros); }
inline uint64_t OrderKeyOf(Interval value) {
  return OrderKeyOf(
      static_cast<int64_t>(std::clamp<__int128>(TotalMicros(value), INT64_MIN, INT64_MAX)));
}
inline uint64_t OrderKeyOf(Text value) { return BigEndianPrefix(value.data(), value.size()); }
inline uint64_t OrderKeyOf(const Uuid& value) {
  return BigEndianPrefix(value.bytes.data(), value.bytes.size());
}

template <typename T>
concept OrderKeyed = requires(T value) { OrderKeyOf(value); };

// In the order that `sort` asks for. A type that has no key gives the same one for every value.
template <typename T>
uint64_t OrderKey(const T& value, const SortKey& sort) {
  uint64_t key = 0;
  if constexpr (OrderKeyed<T>) key = OrderKeyOf(value);
  return sort.descending ? ~key : key;
}

inline uint64_t OrderKeyOfNull(const SortKey& sort) { return sort.nulls_first ? 0 : UINT64_MAX; }

inline uint64_t OrderKey(Datum value, const SortKey& sort = {}) {
  if (value.is_null()) return OrderKeyOfNull(sort);
  return value.Visit([&](const auto& typed) { return OrderKey(typed, sort); });
}

}  // namespace weir
