// The facts about types on which PostgreSQL bases its choice of casts.
#pragma once

#include <cstdint>
#include <optional>

#include "core/types/type.h"

namespace weir {

enum class Category : uint8_t {
  kUnknown,
  kBoolean,
  kNumber,
  kString,
  kMoment,
  kSpan,
  kAddress,
  kArray,
  kOther,
};

Category CategoryOf(Type type);
// Whether the type wins ties within its category.
bool IsPreferred(Type type);
bool IsInteger(Type type);
// These ignore modifiers.
inline bool IsSameType(Type a, Type b) { return a.id == b.id && a.element == b.element; }
bool CastsImplicitly(Type from, Type to);

// The type for a list, such as the arms of CASE, that had the type `so_far` and gains an item.
// It is unknown while every item is. Absent if there is none.
std::optional<Type> Unify(Type so_far, Type next);

}  // namespace weir
