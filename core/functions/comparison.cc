#include <functional>

#include "core/functions/families.h"
#include "core/functions/type_lists.h"
#include "core/types/codec.h"
#include "core/types/operations.h"

namespace weir {
namespace {

// As in PostgreSQL, a cidr is compared as the inet that it is implicitly cast to.
using Ordered = TypeList<bool, int16_t, int32_t, int64_t, Numeric, float, double, Text, Date,
                         Timestamp, TimestampTz, Interval, Uuid, Inet, Jsonb, Array>;

template <typename Relation, typename T>
bool Holds(T a, T b) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, Text>) {
    return Relation()(a, b);
  } else {
    return Relation()(Compare(a, b), 0);
  }
}

template <typename Relation>
void AddRelation(Registry& registry, const FunctionDoc& doc) {
  ForEach(Ordered{}, [&]<typename T>(T) { registry.Add<Holds<Relation, T>>(doc); });
}

bool Not(bool value) { return !value; }
bool IsNull(Nullable<Anything> value) { return !value; }

bool IsDistinct(Nullable<Element> a, Nullable<Element> b) {
  return a && b ? Compare(*a, *b) != 0 : a.has_value() != b.has_value();
}

RowResult<Element> NullIf(Element value, Nullable<Element> other) {
  if (other && Compare(value, *other) == 0) return std::nullopt;
  return value;
}

template <typename Relation>
Element Extreme(Variadic<Element> values) {
  Datum best = values[0];
  for (size_t i = 1; i < values.size(); ++i) {
    const Datum value = values[i];
    if (best.is_null() || (!value.is_null() && Relation()(Compare(value, best), 0))) best = value;
  }
  return {best};
}

template <bool kNull>
int32_t Count(Variadic<Anything> values) {
  int32_t count = 0;
  for (size_t i = 0; i < values.size(); ++i) count += values[i].is_null() == kNull ? 1 : 0;
  return count;
}

}  // namespace

void AddComparisonFunctions(Registry& registry) {
  registry.BeginSection("Logic and comparison");
  AddRelation<std::equal_to<>>(registry, {"=", "Equal. NaN equals itself.", "1.0 = 1.00", "t"});
  AddRelation<std::not_equal_to<>>(registry,
                                   {"<>", "Not equal; also written `!=`.", "'a' <> 'A'", "t"});
  AddRelation<std::less<>>(registry,
                           {"<", "Less. Text is ordered by code point.", "'Z' < 'a'", "t"});
  AddRelation<std::less_equal<>>(registry, {"<=", "Less or equal.", "false <= true", "t"});
  AddRelation<std::greater<>>(registry, {">", "Greater. NaN is greater than any other number.",
                                         "'NaN'::real > 'Infinity'::real", "t"});
  AddRelation<std::greater_equal<>>(registry, {">=", "Greater or equal.", "2 >= 3", "f"});

  registry.Add<Not>({.name = "not",
                     .summary = "Negation. NULL stays NULL.",
                     .example = "NOT true",
                     .result = "f",
                     .internal = true});
  registry.Add<IsNull>({.name = "is null",
                        .summary = "Whether a value is NULL.",
                        .example = "NULL IS NULL",
                        .result = "t",
                        .internal = true});
  registry.Add<IsDistinct>({.name = "is distinct from",
                            .summary = "Not equal, with NULL treated as one more value.",
                            .example = "1 IS DISTINCT FROM NULL",
                            .result = "t",
                            .internal = true});
  registry.Add<NullIf>({.name = "nullif",
                        .summary = "The first value, or NULL if it equals the second.",
                        .example = "nullif(7, 0)",
                        .result = "7",
                        .internal = true});
  registry.Add<Extreme<std::greater<>>>({.name = "greatest",
                                         .summary = "The greatest value that is not NULL.",
                                         .example = "greatest(1, NULL, 3)",
                                         .result = "3",
                                         .internal = true});
  registry.Add<Extreme<std::less<>>>({.name = "least",
                                      .summary = "The least value that is not NULL.",
                                      .example = "least(1, NULL, 3)",
                                      .result = "1",
                                      .internal = true});
  registry.Add<Count<true>>(
      {"num_nulls", "How many arguments are NULL.", "num_nulls(1, NULL, 'a')", "1"});
  registry.Add<Count<false>>(
      {"num_nonnulls", "How many arguments are not NULL.", "num_nonnulls(1, NULL, 'a')", "2"});
}

}  // namespace weir
