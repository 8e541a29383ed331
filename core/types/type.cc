#include "core/types/type.h"

#include <fmt/core.h>

#include <string_view>

namespace weir {
namespace {

std::string_view Name(TypeId id) {
  switch (id) {
    case TypeId::kUnknown:
      return "unknown";
    case TypeId::kBool:
      return "boolean";
    case TypeId::kInt16:
      return "smallint";
    case TypeId::kInt32:
      return "integer";
    case TypeId::kInt64:
      return "bigint";
    case TypeId::kNumeric:
      return "numeric";
    case TypeId::kFloat32:
      return "real";
    case TypeId::kFloat64:
      return "double precision";
    case TypeId::kText:
      return "text";
    case TypeId::kDate:
      return "date";
    case TypeId::kTimestamp:
      return "timestamp";
    case TypeId::kTimestampTz:
      return "timestamptz";
    case TypeId::kInterval:
      return "interval";
    case TypeId::kUuid:
      return "uuid";
    case TypeId::kInet:
      return "inet";
    case TypeId::kCidr:
      return "cidr";
    case TypeId::kJsonb:
      return "jsonb";
    case TypeId::kArray:
      return "array";
    case TypeId::kRegex:
      return "regex";
  }
  return {};
}

}  // namespace

std::string ToString(Type type) {
  if (type.id == TypeId::kArray) return ToString(type.Element()) + "[]";
  if (type.modifier == Type::kNoModifier) return std::string(Name(type.id));
  if (type.id == TypeId::kNumeric) return fmt::format("numeric({},{})", type.modifier, type.scale);
  return fmt::format("{}({})", type.id == TypeId::kText ? "varchar" : Name(type.id), type.modifier);
}

}  // namespace weir
