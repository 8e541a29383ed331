// SQL types. scalars.h says how a value of each is held.
#pragma once

#include <cstdint>
#include <string>

namespace weir {

enum class TypeId : uint8_t {
  // A quoted literal or NULL whose type its context has yet to decide. Held as text.
  kUnknown,
  kBool,
  kInt16,
  kInt32,
  kInt64,
  kNumeric,
  kFloat32,
  kFloat64,
  kText,
  kDate,
  kTimestamp,
  kTimestampTz,
  kInterval,
  kUuid,
  kInet,
  kCidr,
  kJsonb,
  kArray,
  // A compiled regular expression. Users never name it: text is cast to it where a function takes
  // a pattern, so that folding constants compiles each pattern once.
  kRegex,
};

struct Type {
  static constexpr int32_t kNoModifier = -1;

  Type() = default;
  constexpr Type(TypeId id) : id(id) {}  // NOLINT(google-explicit-constructor)

  // Arrays have one dimension. Their modifiers are those of the elements.
  static constexpr Type ArrayOf(Type element) {
    element.element = element.id;
    element.id = TypeId::kArray;
    return element;
  }
  constexpr Type Element() const {
    Type type = *this;
    type.id = element;
    type.element = TypeId::kUnknown;
    return type;
  }
  constexpr Type WithoutModifier() const {
    return id == TypeId::kArray ? ArrayOf(element) : Type(id);
  }

  bool operator==(const Type&) const = default;

  TypeId id = TypeId::kUnknown;
  TypeId element = TypeId::kUnknown;
  int16_t scale = 0;               // The s of numeric(p, s).
  int32_t modifier = kNoModifier;  // The p of numeric(p, s) and timestamp(p), the n of varchar(n).
};

// As PostgreSQL spells it: "double precision", "numeric(12,2)", "text[]".
std::string ToString(Type type);

}  // namespace weir
