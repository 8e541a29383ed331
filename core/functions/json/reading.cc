#include <array>
#include <optional>
#include <string>

#include "core/functions/families.h"
#include "core/functions/json/path.h"
#include "core/functions/type_lists.h"
#include "core/functions/value_set.h"
#include "core/types/array.h"
#include "core/types/jsonb.h"
#include "core/types/number.h"
#include "core/types/numeric.h"
#include "core/types/text.h"

namespace weir {
namespace {

RowResult<Jsonb> Member(Jsonb value, Text key) {
  const std::optional<Jsonb> member = FindMember(value, key);
  if (!member) return std::nullopt;
  return *member;
}

// As in PostgreSQL, a scalar passes for an array of itself.
RowResult<Jsonb> Item(Jsonb value, int32_t index) {
  if (!IsContainer(value) && (index == 0 || index == -1)) return value;
  const JsonItems items(value);
  const int64_t position = PositionOf(index, items);
  if (KindOf(value) != JsonKind::kArray || position < 0 || position >= items.size()) {
    return std::nullopt;
  }
  return items.value(position);
}

RowResult<Jsonb> Step(Jsonb value, Datum step) {
  if (step.is_null()) return std::nullopt;
  if (KindOf(value) != JsonKind::kArray) return Member(value, step.As<Text>());
  const std::optional<int32_t> index = IndexOfStep(step.As<Text>());
  return index ? Item(value, *index) : std::nullopt;
}

RowResult<Jsonb> AtPath(Jsonb value, ArrayOf<Text> path) {
  RowResult<Jsonb> part = value;
  for (uint32_t i = 0; part && i < Cardinality(path); ++i) part = Step(*part, ElementAt(path, i));
  return part;
}

RowResult<Jsonb> AtSteps(Jsonb value, Variadic<Text> steps) {
  RowResult<Jsonb> part = value;
  for (size_t i = 0; part && i < steps.size(); ++i) part = Step(*part, steps[i]);
  return part;
}

// A string loses its quotes, and a JSON null becomes NULL.
template <auto kFind, typename Where>
RowResult<Text> AsText(Arena& arena, Jsonb whole, Where where) {
  const RowResult<Jsonb> value = kFind(whole, where);
  if (!value || KindOf(*value) == JsonKind::kNull) return std::nullopt;
  if (KindOf(*value) == JsonKind::kString) return StringOf(*value);
  if (KindOf(*value) == JsonKind::kNumber) return NumberOf(*value);
  std::string text;
  AppendText(*value, text);
  return KeepText(text, arena);
}

bool ContainsAlike(Jsonb whole, Jsonb part);

bool ContainsElements(const JsonItems& whole, const JsonItems& part) {
  ValueSet<Jsonb> values;
  for (uint32_t i = 0; i < whole.size(); ++i) values.Add(whole.value(i));
  for (uint32_t i = 0; i < part.size(); ++i) {
    const Jsonb wanted = part.value(i);
    bool found = values.Contains(wanted);
    for (uint32_t j = 0; !found && IsContainer(wanted) && j < whole.size(); ++j) {
      found = ContainsAlike(whole.value(j), wanted);
    }
    if (!found) return false;
  }
  return true;
}

bool ContainsAlike(Jsonb whole, Jsonb part) {
  if (KindOf(whole) != KindOf(part)) return false;
  if (!IsContainer(whole)) return Compare(whole, part) == 0;
  const JsonItems wanted(part);
  if (KindOf(whole) == JsonKind::kArray) return ContainsElements(JsonItems(whole), wanted);
  for (uint32_t i = 0; i < wanted.size(); ++i) {
    const std::optional<Jsonb> member = FindMember(whole, wanted.key(i));
    if (!member || !ContainsAlike(*member, wanted.value(i))) return false;
  }
  return true;
}

// At the top level only, an array also contains each of its scalars.
bool Contains(Jsonb whole, Jsonb part) {
  if (KindOf(whole) != JsonKind::kArray || IsContainer(part)) return ContainsAlike(whole, part);
  const JsonItems items(whole);
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (ContainsAlike(items.value(i), part)) return true;
  }
  return false;
}
bool IsContained(Jsonb part, Jsonb whole) { return Contains(whole, part); }

// An object's keys, an array's strings, or a string itself.
class Keys {
 public:
  explicit Keys(Jsonb value) : value_(value) {
    const auto add = [this](Jsonb item) {
      if (KindOf(item) == JsonKind::kString) strings_.Add(StringOf(item));
    };
    add(value);
    if (KindOf(value) != JsonKind::kArray) return;
    const JsonItems items(value);
    for (uint32_t i = 0; i < items.size(); ++i) add(items.value(i));
  }
  bool Has(Text key) { return FindMember(value_, key) || strings_.Contains(key); }

 private:
  Jsonb value_;
  ValueSet<Text> strings_;
};

bool HasKey(Jsonb value, Text key) { return Keys(value).Has(key); }

template <bool kAll>
bool HasKeys(Jsonb value, ArrayOf<Text> wanted) {
  Keys keys(value);
  for (uint32_t i = 0; i < Cardinality(wanted); ++i) {
    const Datum key = ElementAt(wanted, i);
    if (!key.is_null() && keys.Has(key.As<Text>()) != kAll) return !kAll;
  }
  return kAll;
}

Text TypeOf(Jsonb value) {
  static constexpr std::array<Text, 6> kNames = {"null",    "string", "number",
                                                 "boolean", "array",  "object"};
  return kNames[static_cast<size_t>(KindOf(value))];
}

RowResult<int32_t> ArrayLength(Jsonb value) {
  if (KindOf(value) != JsonKind::kArray) return RowState::kWrongJsonType;
  return static_cast<int32_t>(JsonItems(value).size());
}

RowResult<Text> Pretty(Arena& arena, Jsonb value) {
  std::string text;
  if (!AppendPretty(value, text)) return RowState::kValueTooLarge;
  return arena.Copy(text);
}

RowResult<bool> ToBool(Jsonb value) {
  if (KindOf(value) != JsonKind::kBool) return RowState::kWrongJsonType;
  return BoolOf(value);
}

// Halves round away from zero.
template <std::integral T>
RowResult<T> RoundToInteger(Text number) {
  const size_t point = number.find('.');
  const RowResult<int64_t> whole = ParseInt64(number.substr(0, point));
  const bool rounds_away = point != Text::npos && number[point + 1] >= '5';
  const int step = number.starts_with('-') ? -1 : 1;
  T result = 0;
  if (!whole || __builtin_add_overflow(*whole, rounds_away ? step : 0, &result)) {
    return RowState::kOverflow;
  }
  return result;
}

template <typename T>
RowResult<T> ToNumber(Jsonb value) {
  if (KindOf(value) != JsonKind::kNumber) return RowState::kWrongJsonType;
  if constexpr (std::integral<T>) {
    return RoundToInteger<T>(NumberOf(value));
  } else if constexpr (std::is_same_v<T, float>) {
    return ParseFloat32(NumberOf(value));
  } else if constexpr (std::is_same_v<T, double>) {
    return ParseFloat64(NumberOf(value));
  } else {
    return ParseNumeric(NumberOf(value));
  }
}

void AddPaths(Registry& registry) {
  registry.Add<Member>({.name = "->",
                        .summary = "A member by its key, or an element by its index from 0. A "
                                   "negative index counts from the end.",
                        .example = R"('{"a": [5, 6]}'::jsonb -> 'a' -> -1)",
                        .result = "6"});
  registry.Add<Item>({.name = "->"});
  registry.Add<AsText<Member, Text>>({.name = "->>",
                                      .summary = "The same as text. A JSON null is NULL.",
                                      .example = R"('{"city": "Oslo"}'::jsonb ->> 'city')",
                                      .result = "Oslo"});
  registry.Add<AsText<Item, int32_t>>({.name = "->>"});
  registry.Add<AtPath>({.name = "#>",
                        .summary = "The value at a path of keys and indexes.",
                        .example = R"('{"a": ["x", "y"]}'::jsonb #> '{a,1}')",
                        .result = R"("y")"});
  registry.Add<AsText<AtPath, ArrayOf<Text>>>(
      {.name = "#>>",
       .summary = "The same as text.",
       .example = R"('{"a": ["x", "y"]}'::jsonb #>> '{a,1}')",
       .result = "y"});
  registry.Add<AtSteps>({.name = "jsonb_extract_path",
                         .summary = "As `#>`, with each step an argument.",
                         .example = R"(jsonb_extract_path('{"a": ["x"]}', 'a', '0'))",
                         .result = R"("x")"});
  registry.Add<AsText<AtSteps, Variadic<Text>>>(
      {.name = "jsonb_extract_path_text",
       .summary = "The same as text.",
       .example = R"(jsonb_extract_path_text('{"a": ["x"]}', 'a', '0'))",
       .result = "x"});
}

void AddTests(Registry& registry) {
  registry.Add<Contains>({.name = "@>",
                          .summary = "Whether the first value contains the second.",
                          .example = R"('{"a": 1, "b": [2, 3]}'::jsonb @> '{"b": [3]}')",
                          .result = "t"});
  registry.Add<IsContained>({.name = "<@",
                             .summary = "Whether the second value contains the first.",
                             .example = "'[1, 4]'::jsonb <@ '[1, 2]'",
                             .result = "f"});
  registry.Add<HasKey>({.name = "?",
                        .summary = "Whether an object has a key, or an array has a string.",
                        .example = R"('{"a": null}'::jsonb ? 'a')",
                        .result = "t"});
  registry.Add<HasKeys<false>>({.name = "?|",
                                .summary = "Whether it has any of several.",
                                .example = R"('{"a": 1}'::jsonb ?| ARRAY['a', 'b'])",
                                .result = "t"});
  registry.Add<HasKeys<true>>({.name = "?&",
                               .summary = "Whether it has all of several.",
                               .example = R"('{"a": 1}'::jsonb ?& ARRAY['a', 'b'])",
                               .result = "f"});
}

}  // namespace

void AddJsonReading(Registry& registry) {
  registry.BeginSection("JSON");
  AddPaths(registry);
  AddTests(registry);
  registry.Add<TypeOf>({.name = "jsonb_typeof",
                        .summary = "One of object, array, string, number, boolean and null.",
                        .example = "jsonb_typeof('1.5')",
                        .result = "number"});
  registry.Add<ArrayLength>({.name = "jsonb_array_length",
                             .summary = "The number of elements in an array.",
                             .example = "jsonb_array_length('[1, [2, 3]]')",
                             .result = "2"});
  registry.Add<Pretty>({.name = "jsonb_pretty",
                        .summary = "The value as indented text, one item a line.",
                        .example = "replace(jsonb_pretty('[1]'), chr(10), '/')",
                        .result = "[/    1/]"});
  registry.AddCast<ToBool>(CastContext::kExplicit);
  ForEach(Numbers{}, [&]<typename T>(T) { registry.AddCast<ToNumber<T>>(CastContext::kExplicit); });
}

}  // namespace weir
