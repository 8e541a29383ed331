#include "queries/bind/type_rules.h"

#include "core/expressions/cast.h"

namespace weir {

Category CategoryOf(Type type) {
  switch (type.id) {
    case TypeId::kUnknown:
      return Category::kUnknown;
    case TypeId::kBool:
      return Category::kBoolean;
    case TypeId::kInt16:
    case TypeId::kInt32:
    case TypeId::kInt64:
    case TypeId::kNumeric:
    case TypeId::kFloat32:
    case TypeId::kFloat64:
      return Category::kNumber;
    case TypeId::kText:
    case TypeId::kRegex:
      return Category::kString;
    case TypeId::kDate:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return Category::kMoment;
    case TypeId::kInterval:
      return Category::kSpan;
    case TypeId::kInet:
    case TypeId::kCidr:
      return Category::kAddress;
    case TypeId::kArray:
      return Category::kArray;
    case TypeId::kUuid:
    case TypeId::kJsonb:
      break;
  }
  return Category::kOther;
}

bool IsPreferred(Type type) {
  return type.id == TypeId::kBool || type.id == TypeId::kFloat64 || type.id == TypeId::kText ||
         type.id == TypeId::kTimestampTz || type.id == TypeId::kInterval ||
         type.id == TypeId::kInet;
}

bool IsInteger(Type type) {
  return type.id == TypeId::kInt16 || type.id == TypeId::kInt32 || type.id == TypeId::kInt64;
}

bool CastsImplicitly(Type from, Type to) {
  return from.id == TypeId::kUnknown || IsSameType(from, to) ||
         CanCast(from.WithoutModifier(), to.WithoutModifier(), CastContext::kImplicit);
}

std::optional<Type> Unify(Type so_far, Type next) {
  so_far = so_far.WithoutModifier();
  if (CastsImplicitly(next, so_far)) return so_far;
  if (CastsImplicitly(so_far, next)) return next.WithoutModifier();
  return std::nullopt;
}

}  // namespace weir
