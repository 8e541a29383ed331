// How one value of each SQL type is held. All are trivially copyable and free of padding. Values of
// varying length are views of self-contained bytes, which can be copied anywhere, unaligned.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "core/types/type.h"

namespace weir {

// Valid UTF-8 with no NUL.
using Text = std::string_view;

// digits() / 10^scale, with at most 38 digits. As in PostgreSQL, each value has its own scale.
struct Numeric {
  enum class Kind : int32_t { kMinusInfinity = -1, kFinite = 0, kInfinity = 1, kNan = 2 };

  static constexpr Numeric Of(__int128 digits, int32_t scale = 0) {
    return {static_cast<uint64_t>(digits), static_cast<int64_t>(digits >> 64), scale};
  }
  constexpr __int128 digits() const { return (static_cast<__int128>(high) << 64) | low; }

  uint64_t low = 0;
  int64_t high = 0;
  int32_t scale = 0;
  Kind kind = Kind::kFinite;
};

// These three count from 1970-01-01. Their least and greatest integers are -infinity and infinity.
struct Date {
  int32_t days = 0;
};
struct Timestamp {
  int64_t micros = 0;
};
struct TimestampTz {
  int64_t micros = 0;
};

struct Interval {
  int64_t micros = 0;
  int32_t days = 0;
  int32_t months = 0;
};

struct Uuid {
  std::array<uint8_t, 16> bytes{};
};

struct Inet {
  std::array<uint8_t, 16>
      address{};  // In network order. IPv4 fills the first four; the rest are 0.
  uint8_t prefix_bits = 0;
  bool is_v6 = false;
};
struct Cidr : Inet {};

// Read and built through jsonb.h.
struct Jsonb {
  std::string_view bytes;
};
// Read and built through array.h.
struct Array {
  std::string_view bytes;
};

class Regex;

// Calls `visit` with a default value of the C++ type that holds `id`.
template <typename Visitor>
constexpr decltype(auto) VisitType(TypeId id, Visitor&& visit) {
  switch (id) {
    case TypeId::kBool:
      return visit(bool{});
    case TypeId::kInt16:
      return visit(int16_t{});
    case TypeId::kInt32:
      return visit(int32_t{});
    case TypeId::kInt64:
      return visit(int64_t{});
    case TypeId::kNumeric:
      return visit(Numeric{});
    case TypeId::kFloat32:
      return visit(float{});
    case TypeId::kFloat64:
      return visit(double{});
    case TypeId::kDate:
      return visit(Date{});
    case TypeId::kTimestamp:
      return visit(Timestamp{});
    case TypeId::kTimestampTz:
      return visit(TimestampTz{});
    case TypeId::kInterval:
      return visit(Interval{});
    case TypeId::kUuid:
      return visit(Uuid{});
    case TypeId::kInet:
      return visit(Inet{});
    case TypeId::kCidr:
      return visit(Cidr{});
    case TypeId::kJsonb:
      return visit(Jsonb{});
    case TypeId::kArray:
      return visit(Array{});
    case TypeId::kRegex:
      return visit(static_cast<const Regex*>(nullptr));
    case TypeId::kText:
    case TypeId::kUnknown:
      break;
  }
  return visit(Text{});
}

// The SQL type that T holds.
template <typename T>
inline constexpr TypeId kTypeIdOf = [] {
  auto id = TypeId::kBool;
  while (!VisitType(id, []<typename U>(U) { return std::is_same_v<T, U>; })) {
    id = static_cast<TypeId>(static_cast<uint8_t>(id) + 1);
  }
  return id;
}();

template <typename T>
concept VariableLength =
    std::is_same_v<T, Text> || std::is_same_v<T, Jsonb> || std::is_same_v<T, Array>;

constexpr bool IsVariableLength(TypeId id) {
  return VisitType(id, []<typename T>(T) { return VariableLength<T>; });
}
// Bytes that a value takes in a vector.
constexpr size_t WidthOf(TypeId id) {
  return VisitType(id,
                   []<typename T>(T) { return sizeof(T); });  // NOLINT(bugprone-sizeof-expression)
}

}  // namespace weir
