#include <optional>
#include <string>

#include "core/functions/families.h"
#include "core/functions/json/path.h"
#include "core/functions/value_set.h"
#include "core/types/array.h"
#include "core/types/codec.h"
#include "core/types/datetime.h"
#include "core/types/json/builder.h"

namespace weir {
namespace {

// How a scalar is spelled as a key or a string.
std::string Spell(Datum value) {
  std::string text;
  if (value.type() == TypeId::kBool) {
    text = value.As<bool>() ? "true" : "false";
  } else if (value.type() == TypeId::kTimestamp) {
    AppendTimestamp(value.As<Timestamp>().micros, 'T', "", text);
  } else if (value.type() == TypeId::kTimestampTz) {
    AppendTimestamp(value.As<TimestampTz>().micros, 'T', "+00:00", text);
  } else {
    AppendText(value, text);
  }
  return text;
}

void AddDatum(Datum value, JsonbBuilder& builder) {
  const TypeId type = value.type();
  if (value.is_null()) {
    builder.AddNull();
  } else if (type == TypeId::kBool) {
    builder.AddBool(value.As<bool>());
  } else if (type == TypeId::kText) {
    builder.AddString(value.As<Text>());
  } else if (type == TypeId::kJsonb) {
    builder.Add(value.As<Jsonb>());
  } else if (type == TypeId::kArray) {
    const auto array = value.As<Array>();
    builder.BeginArray();
    for (uint32_t i = 0; i < Cardinality(array); ++i) AddDatum(ElementAt(array, i), builder);
    builder.End();
  } else {
    // NaN and the infinities are no JSON numbers, and so become strings.
    const std::string text = Spell(value);
    const bool is_number = type >= TypeId::kInt16 && type <= TypeId::kFloat64;
    if (!is_number || builder.AddNumber(text) == RowState::kInvalidJson) builder.AddString(text);
  }
}

RowResult<Jsonb> ToJsonb(Arena& arena, Anything value) {
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  AddDatum(value, builder);
  return builder.Finish(arena);
}

RowResult<Jsonb> BuildArray(Arena& arena, Variadic<Anything> values) {
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  builder.BeginArray();
  for (size_t i = 0; i < values.size(); ++i) AddDatum(values[i], builder);
  builder.End();
  return builder.Finish(arena);
}

RowResult<Jsonb> BuildObject(Arena& arena, Variadic<Anything> parts) {
  if (parts.size() % 2 != 0) return RowState::kInvalidArgument;
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  builder.BeginObject();
  for (size_t i = 0; i < parts.size(); i += 2) {
    const Datum key = parts[i];
    if (key.is_null()) return RowState::kNullArgument;
    if (key.type() == TypeId::kJsonb || key.type() == TypeId::kArray) {
      return RowState::kInvalidArgument;
    }
    builder.AddKey(Spell(key));
    AddDatum(parts[i + 1], builder);
  }
  builder.End();
  return builder.Finish(arena);
}

bool IsObject(Jsonb value) { return KindOf(value) == JsonKind::kObject; }

// Copies the items of a container for which `keep`(items, index) holds.
template <typename Predicate>
void CopyItems(Jsonb container, JsonbBuilder& builder, Predicate keep) {
  const JsonItems items(container);
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (!keep(items, i)) continue;
    if (IsObject(container)) builder.AddKey(items.key(i));
    builder.Add(items.value(i));
  }
}

RowResult<Jsonb> Concatenate(Arena& arena, Jsonb a, Jsonb b) {
  const JsonKind kind = IsObject(a) && IsObject(b) ? JsonKind::kObject : JsonKind::kArray;
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  builder.Begin(kind);
  for (const Jsonb side : {a, b}) {
    if (KindOf(side) == kind) {
      CopyItems(side, builder, [](const JsonItems&, uint32_t) { return true; });
    } else {
      builder.Add(side);
    }
  }
  builder.End();
  return builder.Finish(arena);
}

template <typename Predicate>
RowResult<Jsonb> Filter(Arena& arena, Jsonb value, Predicate keep) {
  if (!IsContainer(value)) return RowState::kWrongJsonType;
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  builder.Begin(KindOf(value));
  CopyItems(value, builder, keep);
  builder.End();
  return builder.Finish(arena);
}

// Removes an object's members by their keys, or an array's strings.
template <typename Predicate>
RowResult<Jsonb> RemoveNamed(Arena& arena, Jsonb value, Predicate named) {
  return Filter(arena, value, [&](const JsonItems& items, uint32_t i) {
    if (IsObject(value)) return !named(items.key(i));
    return KindOf(items.value(i)) != JsonKind::kString || !named(StringOf(items.value(i)));
  });
}

RowResult<Jsonb> RemoveKey(Arena& arena, Jsonb value, Text key) {
  return RemoveNamed(arena, value, [key](Text name) { return name == key; });
}

RowResult<Jsonb> RemoveKeys(Arena& arena, Jsonb value, ArrayOf<Text> keys) {
  ValueSet<Datum> names = ValuesOf(keys);
  return RemoveNamed(arena, value, [&](Text name) { return names.Contains(Datum::Of(name)); });
}

RowResult<Jsonb> RemoveElement(Arena& arena, Jsonb value, int32_t index) {
  if (IsObject(value)) return RowState::kWrongJsonType;
  return Filter(arena, value, [index](const JsonItems& items, uint32_t i) {
    return i != PositionOf(index, items);
  });
}

// Copies a value with what lies at a path replaced or, given no replacement, removed.
struct PathEditor {
  RowState Copy(Jsonb value, uint32_t level) const {
    const Datum step = ElementAt(path, level);
    if (step.is_null()) return RowState::kNullArgument;
    if (!IsContainer(value)) {
      builder.Add(value);
      return RowState::kValue;
    }
    builder.Begin(KindOf(value));
    const RowState state = IsObject(value) ? CopyMembers(value, step.As<Text>(), level)
                                           : CopyElements(JsonItems(value), step.As<Text>(), level);
    if (state == RowState::kValue) builder.End();
    return state;
  }

  bool IsLast(uint32_t level) const { return level + 1 == Cardinality(path); }

  RowState CopyMembers(Jsonb object, Text key, uint32_t level) const {
    CopyItems(object, builder,
              [key](const JsonItems& items, uint32_t i) { return items.key(i) != key; });
    const std::optional<Jsonb> member = FindMember(object, key);
    builder.AddKey(key);
    if (!IsLast(level)) return member ? Copy(*member, level + 1) : RowState::kValue;
    if (replacement && (member || create)) builder.Add(*replacement);
    return RowState::kValue;
  }

  RowState CopyElements(const JsonItems& items, Text step, uint32_t level) const {
    const std::optional<int32_t> index = IndexOfStep(step);
    if (!index) return RowState::kInvalidText;
    const int64_t position = PositionOf(*index, items);
    const bool may_add = replacement && create && IsLast(level);
    if (may_add && position < 0) builder.Add(*replacement);
    for (uint32_t i = 0; i < items.size(); ++i) {
      if (i != position) {
        builder.Add(items.value(i));
      } else if (!IsLast(level)) {
        if (const RowState state = Copy(items.value(i), level + 1); IsError(state)) return state;
      } else if (replacement) {
        builder.Add(*replacement);
      }
    }
    if (may_add && position >= items.size()) builder.Add(*replacement);
    return RowState::kValue;
  }

  Array path;
  std::optional<Jsonb> replacement;
  bool create;
  JsonbBuilder& builder;
};

RowResult<Jsonb> Edit(Arena& arena, Jsonb value, Array path, std::optional<Jsonb> replacement,
                      bool create) {
  if (!IsContainer(value)) return RowState::kWrongJsonType;
  if (Cardinality(path) == 0 || (!create && JsonItems(value).size() == 0)) return value;
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  const RowState state = PathEditor{path, replacement, create, builder}.Copy(value, 0);
  return IsError(state) ? state : builder.Finish(arena);
}

RowResult<Jsonb> RemovePath(Arena& arena, Jsonb value, ArrayOf<Text> path) {
  return Edit(arena, value, path, std::nullopt, false);
}
RowResult<Jsonb> SetIf(Arena& arena, Jsonb value, ArrayOf<Text> path, Jsonb to, bool create) {
  return Edit(arena, value, path, to, create);
}
RowResult<Jsonb> Set(Arena& arena, Jsonb value, ArrayOf<Text> path, Jsonb to) {
  return Edit(arena, value, path, to, true);
}

void CopyWithoutNulls(Jsonb value, JsonbBuilder& builder) {
  if (!IsContainer(value)) return builder.Add(value);
  builder.Begin(KindOf(value));
  const JsonItems items(value);
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (IsObject(value)) {
      if (KindOf(items.value(i)) == JsonKind::kNull) continue;
      builder.AddKey(items.key(i));
    }
    CopyWithoutNulls(items.value(i), builder);
  }
  builder.End();
}

RowResult<Jsonb> StripNulls(Arena& arena, Jsonb value) {
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  CopyWithoutNulls(value, builder);
  return builder.Finish(arena);
}

}  // namespace

void AddJsonBuilding(Registry& registry) {
  registry.Add<ToJsonb>({.name = "to_jsonb",
                         .summary = "Any value as JSON.",
                         .example = "to_jsonb(ARRAY[1.50, NULL])",
                         .result = "[1.50, null]"});
  registry.Add<BuildArray>({.name = "jsonb_build_array",
                            .summary = "An array of the arguments.",
                            .example = "jsonb_build_array(1, 'x', true)",
                            .result = R"([1, "x", true])"});
  registry.Add<BuildObject>({.name = "jsonb_build_object",
                             .summary = "An object from keys and values by turns.",
                             .example = "jsonb_build_object('id', 7, 'ok', true)",
                             .result = R"({"id": 7, "ok": true})"});
  registry.Add<Concatenate>(
      {.name = "||",
       .summary = "Merges two objects, where the second wins, or else joins the values as arrays.",
       .example = R"('{"a": 1, "b": 2}'::jsonb || '{"b": 3}')",
       .result = R"({"a": 1, "b": 3})"});
  registry.Add<RemoveKey>({.name = "-",
                           .summary = "Removes members by key, or elements by string or index.",
                           .example = R"('{"a": 1, "b": 2}'::jsonb - 'a')",
                           .result = R"({"b": 2})"});
  registry.Add<RemoveKeys>({.name = "-"});
  registry.Add<RemoveElement>({.name = "-"});
  registry.Add<RemovePath>({.name = "#-",
                            .summary = "Removes the value at a path.",
                            .example = R"('{"a": [1, 2]}'::jsonb #- '{a,0}')",
                            .result = R"({"a": [2]})"});
  registry.Add<Set>({.name = "jsonb_set",
                     .summary = "Replaces the value at a path. Adds it if only the last step is "
                                "missing, unless a fourth argument is false.",
                     .example = R"(jsonb_set('{"a": {}}', '{a,b}', '5'))",
                     .result = R"({"a": {"b": 5}})"});
  registry.Add<SetIf>({.name = "jsonb_set"});
  registry.Add<StripNulls>({.name = "jsonb_strip_nulls",
                            .summary = "Removes the members that are null, at every depth.",
                            .example = R"(jsonb_strip_nulls('{"a": null, "b": [null]}'))",
                            .result = R"({"b": [null]})"});
}

}  // namespace weir
