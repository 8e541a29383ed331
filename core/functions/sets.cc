// The rows of the functions that return sets, as arrays for the binder to unnest.
#include <concepts>
#include <string>
#include <vector>

#include "core/functions/families.h"
#include "core/limits.h"
#include "core/types/array.h"
#include "core/types/jsonb.h"

namespace weir {
namespace {

template <typename T>
RowResult<ArrayOf<T>> Gather(std::span<const Datum> elements, Arena& arena) {
  const Array array = MakeArray(kTypeIdOf<T>, elements, arena);
  if (array.bytes.size() > kMaxValueBytes) return RowState::kValueTooLarge;
  return ArrayOf<T>{array};
}

Datum KeyAt(const JsonItems& items, uint32_t index, Arena& /*arena*/) {
  return Datum::Of(items.key(index));
}

Datum ValueAt(const JsonItems& items, uint32_t index, Arena& /*arena*/) {
  return Datum::Of(items.value(index));
}

Datum TextAt(const JsonItems& items, uint32_t index, Arena& arena) {
  const Jsonb value = items.value(index);
  if (KindOf(value) == JsonKind::kNull) return Datum::Null(TypeId::kText);
  if (KindOf(value) == JsonKind::kString) return Datum::Of(StringOf(value));
  std::string text;
  AppendText(value, text);
  return Datum::Of(Text(arena.Copy(text)));
}

template <JsonKind kKind, typename T, auto kItemAt>
RowResult<ArrayOf<T>> ItemsOf(Arena& arena, Jsonb container) {
  if (KindOf(container) != kKind) return RowState::kWrongJsonType;
  const JsonItems items(container);
  std::vector<Datum> elements;
  elements.reserve(items.size());
  for (uint32_t i = 0; i < items.size(); ++i) elements.push_back(kItemAt(items, i, arena));
  return Gather<T>(elements, arena);
}

template <std::integral T>
RowResult<ArrayOf<T>> SeriesBy(Arena& arena, T first, T last, T step) {
  if (step == 0) return RowState::kInvalidArgument;
  const bool empty = step > 0 ? first > last : first < last;
  const __int128 count = empty ? 0 : ((__int128{last} - first) / step) + 1;
  if (count > kMaxValueBytes / sizeof(T)) return RowState::kValueTooLarge;
  std::vector<T> numbers(count);
  std::vector<Datum> elements;
  elements.reserve(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = static_cast<T>(first + (static_cast<__int128>(i) * step));
    elements.push_back(Datum::Of(numbers[i]));
  }
  return Gather<T>(elements, arena);
}

template <std::integral T>
RowResult<ArrayOf<T>> Series(Arena& arena, T first, T last) {
  return SeriesBy<T>(arena, first, last, 1);
}

}  // namespace

void AddSetFunctions(Registry& registry) {
  using enum JsonKind;
  const auto named = [](std::string_view name) {
    return FunctionDoc{.name = name, .internal = true};
  };
  registry.Add<ItemsOf<kArray, Jsonb, ValueAt>>(named("jsonb_array_elements"));
  registry.Add<ItemsOf<kArray, Text, TextAt>>(named("jsonb_array_elements_text"));
  registry.Add<ItemsOf<kObject, Text, KeyAt>>(named("jsonb_object_keys"));
  registry.Add<ItemsOf<kObject, Jsonb, ValueAt>>(named("jsonb_each"));
  registry.Add<ItemsOf<kObject, Text, TextAt>>(named("jsonb_each_text"));
  registry.Add<Series<int32_t>>(named("generate_series"));
  registry.Add<Series<int64_t>>(named("generate_series"));
  registry.Add<SeriesBy<int32_t>>(named("generate_series"));
  registry.Add<SeriesBy<int64_t>>(named("generate_series"));
}

}  // namespace weir
