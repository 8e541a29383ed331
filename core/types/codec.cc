#include "core/types/codec.h"

#include <limits>

#include "core/types/json_text.h"
#include "core/types/operations.h"
#include "core/types/regex.h"

namespace weir {
namespace {

template <typename T, typename... Choices>
concept OneOf = (std::is_same_v<T, Choices> || ...);

// Visits a regular expression as its pattern.
template <typename Visitor>
decltype(auto) VisitValue(Datum datum, Visitor visit) {
  return datum.Visit([&]<typename T>(T value) {
    if constexpr (std::is_same_v<T, const Regex*>) {
      return visit(value->pattern());
    } else {
      return visit(value);
    }
  });
}

template <typename T>
RowResult<Datum> Keep(RowResult<T> value, Arena& arena) {
  if (!value) return value.state();
  return VariableLength<T> ? Datum::Of(*value) : Datum::Of(*value).CopyTo(arena);
}

template <typename T>
RowResult<T> Modified(RowResult<T> value, Type type) {
  return value ? ApplyModifier(*value, type) : value;
}

template <typename T>
void AppendQuoted(T value, std::string& out) {
  out += '"';
  AppendText(value, out);
  out += '"';
}

template <std::floating_point T>
bool IsFinite(T value) {
  return std::isfinite(value);
}

// One value for both zeros, and one for every NaN.
template <std::floating_point T>
T Canonical(T value) {
  return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value + T{0};
}

}  // namespace

RowResult<Datum> ParseDatum(Text text, Type type, Arena& arena) {
  switch (type.id) {
    case TypeId::kBool:
      return Keep(ParseBool(text), arena);
    case TypeId::kInt16:
      return Keep(ParseInt16(text), arena);
    case TypeId::kInt32:
      return Keep(ParseInt32(text), arena);
    case TypeId::kInt64:
      return Keep(ParseInt64(text), arena);
    case TypeId::kNumeric:
      return Keep(ParseNumericAs(text, type), arena);
    case TypeId::kFloat32:
      return Keep(ParseFloat32(text), arena);
    case TypeId::kFloat64:
      return Keep(ParseFloat64(text), arena);
    case TypeId::kDate:
      return Keep(ParseDate(text), arena);
    case TypeId::kTimestamp:
      return Keep(Modified(ParseTimestamp(text), type), arena);
    case TypeId::kTimestampTz:
      return Keep(Modified(ParseTimestampTz(text), type), arena);
    case TypeId::kInterval:
      return Keep(ParseInterval(text), arena);
    case TypeId::kUuid:
      return Keep(ParseUuid(text), arena);
    case TypeId::kInet:
      return Keep(ParseInet(text), arena);
    case TypeId::kCidr:
      return Keep(ParseCidr(text), arena);
    case TypeId::kJsonb:
      return Keep(ParseJsonb(text, arena), arena);
    case TypeId::kArray:
      return Keep(ParseArray(text, type, arena), arena);
    case TypeId::kRegex:
      return Keep(Regex::Cached(text, arena), arena);
    case TypeId::kText:
    case TypeId::kUnknown:
      break;
  }
  return Keep(ApplyModifier(text, type), arena);
}

void AppendText(Datum value, std::string& out) {
  VisitValue(value, [&]<typename T>(T typed) {
    if constexpr (std::is_same_v<T, Text>) {
      out += typed;
    } else {
      AppendText(typed, out);
    }
  });
}

void AppendJson(Datum value, std::string& out) {
  if (value.is_null()) {
    out += "null";
    return;
  }
  VisitValue(value, [&]<typename T>(T typed) {
    if constexpr (std::is_same_v<T, Text>) {
      AppendJsonString(typed, out);
    } else if constexpr (std::is_same_v<T, bool>) {
      out += typed ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      AppendText(typed, out);
    } else if constexpr (OneOf<T, float, double, Numeric>) {
      IsFinite(typed) ? AppendText(typed, out) : AppendQuoted(typed, out);
    } else if constexpr (OneOf<T, Uuid, Inet, Cidr>) {
      AppendQuoted(typed, out);
    } else {
      AppendJson(typed, out);
    }
  });
}

int Compare(Datum a, Datum b) {
  return a.Visit([b]<typename T>(T typed) {
    if constexpr (std::is_same_v<T, const Regex*>) {
      return Compare(typed->pattern(), b.As<T>()->pattern());
    } else {
      return Compare(typed, b.As<T>());
    }
  });
}

void AppendIdentity(Datum value, std::string& out) {
  VisitValue(value, [&]<typename T>(T typed) {
    if constexpr (OneOf<T, Interval, Jsonb, Array>) {
      AppendIdentity(typed, out);
    } else {
      if constexpr (std::is_floating_point_v<T>) typed = Canonical(typed);
      if constexpr (std::is_same_v<T, Numeric>) typed = TrimScale(typed);
      out += Datum::Of(typed).bytes();
    }
  });
}

}  // namespace weir
