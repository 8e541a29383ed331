#include "queries/bind/type_names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "queries/parse/refusals.h"

namespace weir {
namespace {

struct NamedType {
  std::string_view name;
  TypeId id;
};
constexpr NamedType kTypes[] = {
    {"bool", TypeId::kBool},           {"int2", TypeId::kInt16},
    {"int4", TypeId::kInt32},          {"int8", TypeId::kInt64},
    {"numeric", TypeId::kNumeric},     {"float4", TypeId::kFloat32},
    {"float8", TypeId::kFloat64},      {"text", TypeId::kText},
    {"varchar", TypeId::kText},        {"date", TypeId::kDate},
    {"timestamp", TypeId::kTimestamp}, {"timestamptz", TypeId::kTimestampTz},
    {"interval", TypeId::kInterval},   {"uuid", TypeId::kUuid},
    {"inet", TypeId::kInet},           {"cidr", TypeId::kCidr},
    {"jsonb", TypeId::kJsonb},         {"json", TypeId::kJsonb},
};

// Types of PostgreSQL's and of other dialects, and what to use in their place.
struct Substitute {
  std::string_view name;
  std::string_view instead;
};
constexpr Substitute kSubstitutes[] = {
    {"bpchar", "text or varchar(n)"},
    {"char", "text"},
    {"name", "text"},
    {"string", "text"},
    {"xml", "text"},
    {"bytea", "text"},
    {"time", "interval; the time of day is ts - date_trunc('day', ts)"},
    {"timetz", "timestamptz"},
    {"datetime", "timestamp or timestamptz"},
    {"money", "numeric"},
    {"double", "double precision"},
    {"tinyint", "smallint"},
    {"smallserial", "smallint"},
    {"serial", "integer"},
    {"bigserial", "bigint"},
    {"long", "bigint"},
    {"bit", "boolean or bigint"},
    {"varbit", "bigint"},
    {"point", "two double precision columns"},
};

constexpr int kMaxPrecision = 38;
constexpr int kMaxSecondDigits = 6;
constexpr int kMaxVarcharLength = 10 << 20;

Error UnknownType(std::string_view name, Place place) {
  const auto* substitute = std::ranges::find(kSubstitutes, name, &Substitute::name);
  if (substitute != std::end(kSubstitutes)) {
    return Unsupported(fmt::format("type {}", name == "bpchar" ? "char(n)" : name), place,
                       fmt::format("use {}", substitute->instead));
  }
  std::vector<std::string_view> known = {"boolean", "smallint", "integer",
                                         "bigint",  "decimal",  "real"};
  for (const NamedType& type : kTypes) known.push_back(type.name);
  return Error(sqlstate::kUndefinedObject, fmt::format("type \"{}\" does not exist", name))
      .At(place)
      .Hint(DidYouMean(name, known));
}

int BindModifier(const syntax::Expr& modifier, const Tokens& tokens, std::string_view what,
                 int least, int greatest) {
  if (modifier.kind == syntax::Expr::Kind::kLiteral &&
      tokens.kind(modifier.token) == Token::Kind::kInteger) {
    const int value =
        std::stoi(std::string(tokens.text(modifier.token))) * (modifier.negated ? -1 : 1);
    if (value >= least && value <= greatest) return value;
  }
  throw Error(sqlstate::kInvalidParameter,
              fmt::format("{} must be an integer from {} to {}", what, least, greatest))
      .At(tokens.place(modifier.token));
}

void BindModifiers(const syntax::TypeName& name, const Tokens& tokens, Type& type) {
  const std::vector<syntax::Expr>& modifiers = name.modifiers;
  if (type.id == TypeId::kNumeric && modifiers.size() <= 2) {
    type.modifier = BindModifier(modifiers[0], tokens, "precision", 1, kMaxPrecision);
    if (modifiers.size() == 1) return;
    type.scale = static_cast<int16_t>(
        BindModifier(modifiers[1], tokens, "scale", -kMaxPrecision, kMaxPrecision));
  } else if (name.name == "varchar" && modifiers.size() == 1) {
    type.modifier = BindModifier(modifiers[0], tokens, "length", 1, kMaxVarcharLength);
  } else if (name.name.starts_with("timestamp") && modifiers.size() == 1) {
    // PostgreSQL, too, takes timestamp(9) for timestamp(6).
    type.modifier =
        std::min(BindModifier(modifiers[0], tokens, "precision", 0, 99), kMaxSecondDigits);
  } else if (type.id == TypeId::kInterval) {
    throw Unsupported("an interval type with fields or a precision", tokens.place(name.token),
                      "use plain interval; fields may follow a literal, as in interval '5' minute");
  } else {
    throw Error(sqlstate::kSyntax, fmt::format("invalid modifier for type {}", ToString(type)))
        .At(tokens.place(name.token));
  }
}

// The bits by which PostgreSQL's grammar names the fields of an interval.
constexpr int kMonth = 1 << 1;
constexpr int kDay = 1 << 3;
constexpr int kHour = 1 << 10;
constexpr int kMinute = 1 << 11;
constexpr int kSecond = 1 << 12;

std::string_view LastField(int mask) {
  if ((mask & kSecond) != 0) return "second";
  if ((mask & kMinute) != 0) return "minute";
  if ((mask & kHour) != 0) return "hour";
  if ((mask & kDay) != 0) return "day";
  return (mask & kMonth) != 0 ? "month" : "year";
}

template <typename Unit>
int64_t WholeUnits(int64_t micros) {
  return micros - (micros % std::chrono::microseconds(Unit(1)).count());
}

}  // namespace

std::optional<TypeId> FindType(std::string_view name) {
  const auto* found = std::ranges::find(kTypes, name, &NamedType::name);
  if (found == std::end(kTypes)) return std::nullopt;
  return found->id;
}

Type BindType(const syntax::TypeName& name, const Tokens& tokens) {
  const std::optional<TypeId> id = FindType(name.name);
  if (!id) throw UnknownType(name.name, tokens.place(name.token));
  Type type = *id;
  if (!name.modifiers.empty()) BindModifiers(name, tokens, type);
  return name.array ? Type::ArrayOf(type) : type;
}

std::optional<IntervalFields> IntervalFields::Of(const syntax::TypeName& name) {
  if (name.name != "interval" || name.array || name.modifiers.size() != 1 ||
      name.modifiers[0].kind != syntax::Expr::Kind::kInteger) {
    return std::nullopt;
  }
  return IntervalFields(std::stoi(name.modifiers[0].name));
}

std::string IntervalFields::Spell(std::string_view literal) const {
  std::string text(literal);
  absl::StripAsciiWhitespace(&text);
  const size_t word = text.rfind(' ') + 1;
  const size_t digits = text.find_first_not_of("+-", word);
  if (digits == std::string::npos) return text;
  if (text.find_first_not_of("0123456789.", digits) == std::string::npos) {
    // In '1 2' DAY TO HOUR, the first number is of days.
    const bool days = LastField(mask_) == "hour" && word > 1 && absl::ascii_isdigit(text[word - 2]);
    return fmt::format("{}{}{} {}", text.substr(0, word), days ? "day " : "", text.substr(word),
                       LastField(mask_));
  }
  if (mask_ == (kMinute | kSecond) && std::ranges::count(text, ':') == 1 &&
      text.find(':') > digits) {
    text.insert(digits, "0:");
  }
  return text;
}

Interval IntervalFields::Truncate(Interval interval) const {
  const std::string_view last = LastField(mask_);
  if (last == "year") return {.months = interval.months / 12 * 12};
  if (last == "month") return {.months = interval.months};
  if (last == "day") interval.micros = 0;
  if (last == "hour") interval.micros = WholeUnits<std::chrono::hours>(interval.micros);
  if (last == "minute") interval.micros = WholeUnits<std::chrono::minutes>(interval.micros);
  return interval;
}

}  // namespace weir
