#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/functions/families.h"
#include "core/functions/value_set.h"
#include "core/limits.h"
#include "core/types/array.h"
#include "core/types/codec.h"
#include "core/types/text.h"
#include "core/types/unicode.h"

namespace weir {
namespace {

// Collects the elements of a result, but no more than fit the limit.
class Elements {
 public:
  explicit Elements(TypeId type) : type_(type) {}

  bool too_large() const { return bytes_ > kMaxValueBytes; }

  void Add(Datum element) {
    bytes_ += element.bytes().size() + sizeof(uint32_t);
    if (!too_large()) elements_.push_back(element);
  }
  void AddAll(Nullable<Array> array) {
    for (uint32_t i = 0; array && i < Cardinality(*array); ++i) Add(ElementAt(*array, i));
  }
  RowResult<Array> Finish(Arena& arena) const {
    if (too_large()) return RowState::kValueTooLarge;
    return MakeArray(type_, elements_, arena);
  }

 private:
  TypeId type_;
  absl::InlinedVector<Datum, 16> elements_;
  size_t bytes_ = 0;
};

bool IsSame(Datum a, Datum b) {
  return a.is_null() || b.is_null() ? a.is_null() == b.is_null() : Compare(a, b) == 0;
}

// An empty array is a constant, and never comes here: there would be no element to take a type
// from.
RowResult<Array> Construct(Arena& arena, Variadic<Element> values) {
  if (values.size() == 0) return RowState::kInvalidArgument;
  Elements result(values[0].type());
  for (size_t i = 0; i < values.size(); ++i) result.Add(values[i]);
  return result.Finish(arena);
}

RowResult<Element> Subscript(Array array, int32_t index) {
  if (index < 1 || index > int64_t{Cardinality(array)}) return std::nullopt;
  return Element{ElementAt(array, index - 1)};
}

RowResult<Array> Slice(Arena& arena, Array array, int32_t first, int32_t last) {
  Elements result(ElementType(array));
  const int64_t end = std::min<int64_t>(last, Cardinality(array));
  for (int64_t i = std::max(first, 1) - 1; i < end; ++i) result.Add(ElementAt(array, i));
  return result.Finish(arena);
}

int32_t Count(Array array) { return static_cast<int32_t>(Cardinality(array)); }

// An empty array has no dimensions at all.
RowResult<int32_t> Length(Array array, int32_t dimension) {
  if (dimension != 1 || Cardinality(array) == 0) return std::nullopt;
  return Count(array);
}

RowResult<int32_t> LowerBound(Array array, int32_t dimension) {
  if (!Length(array, dimension)) return std::nullopt;
  return 1;
}

RowResult<int32_t> PositionFrom(Array array, ElementOrNull wanted, Nullable<int32_t> start) {
  if (!start) return RowState::kInvalidArgument;
  for (uint32_t i = std::max(*start, 1) - 1; i < Cardinality(array); ++i) {
    if (IsSame(ElementAt(array, i), wanted)) return static_cast<int32_t>(i + 1);
  }
  return std::nullopt;
}
RowResult<int32_t> Position(Array array, ElementOrNull wanted) {
  return PositionFrom(array, wanted, 1);
}

RowResult<Array> Append(Arena& arena, Nullable<Array> array, ElementOrNull element) {
  Elements result(element.type());
  result.AddAll(array);
  result.Add(element);
  return result.Finish(arena);
}

RowResult<Array> Prepend(Arena& arena, ElementOrNull element, Nullable<Array> array) {
  Elements result(element.type());
  result.Add(element);
  result.AddAll(array);
  return result.Finish(arena);
}

RowResult<Array> Concatenate(Arena& arena, Nullable<Array> a, Nullable<Array> b) {
  if (!a && !b) return std::nullopt;
  Elements result(ElementType(a ? *a : *b));
  result.AddAll(a);
  result.AddAll(b);
  return result.Finish(arena);
}

RowResult<Array> Remove(Arena& arena, Array array, ElementOrNull unwanted) {
  Elements result(ElementType(array));
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    if (const Datum element = ElementAt(array, i); !IsSame(element, unwanted)) result.Add(element);
  }
  return result.Finish(arena);
}

RowResult<Array> Replace(Arena& arena, Array array, ElementOrNull from, ElementOrNull to) {
  Elements result(ElementType(array));
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    const Datum element = ElementAt(array, i);
    result.Add(IsSame(element, from) ? to : element);
  }
  return result.Finish(arena);
}

// Whether `array` has all, or else any, of the elements of `wanted`. No array has a NULL.
template <bool kAll>
bool Has(Array array, Array wanted) {
  ValueSet<Datum> values = ValuesOf(array);
  for (uint32_t i = 0; i < Cardinality(wanted); ++i) {
    const Datum element = ElementAt(wanted, i);
    if ((!element.is_null() && values.Contains(element)) != kAll) return !kAll;
  }
  return kAll;
}
bool IsContained(Array part, Array whole) { return Has<true>(whole, part); }

RowResult<Text> JoinWithNulls(Arena& arena, Array array, Text delimiter, Nullable<Text> null) {
  std::string text;
  bool first = true;
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    const Datum element = ElementAt(array, i);
    if (element.is_null() && !null) continue;
    if (!std::exchange(first, false)) text += delimiter;
    AppendText(element.is_null() ? Datum::Of(*null) : element, text);
    if (text.size() > kMaxValueBytes) return RowState::kValueTooLarge;
  }
  return arena.Copy(text);
}
RowResult<Text> Join(Arena& arena, Array array, Text delimiter) {
  return JoinWithNulls(arena, array, delimiter, std::nullopt);
}

// The first piece of `text`. With no delimiter, that is one character.
Text FirstPiece(Text text, Nullable<Text> delimiter) {
  if (!delimiter) return FirstCharacters(text, 1);
  if (delimiter->empty()) return text;
  return text.substr(0, Find(text, *delimiter));
}

RowResult<ArrayOf<Text>> SplitWithNulls(Arena& arena, Text text, Nullable<Text> delimiter,
                                        Nullable<Text> null) {
  Elements pieces(TypeId::kText);
  for (bool more = !text.empty(); more && !pieces.too_large();) {
    const Text piece = FirstPiece(text, delimiter);
    pieces.Add(piece == null ? Datum::Null(TypeId::kText) : Datum::Of(piece));
    more = piece.size() < text.size();
    if (more) text.remove_prefix(piece.size() + delimiter.value_or("").size());
  }
  const RowResult<Array> array = pieces.Finish(arena);
  if (!array) return array.state();
  return ArrayOf<Text>{*array};
}
RowResult<ArrayOf<Text>> Split(Arena& arena, Text text, Nullable<Text> delimiter) {
  return SplitWithNulls(arena, text, delimiter, std::nullopt);
}

void AddOperators(Registry& registry) {
  registry.Add<Construct>({.name = "array",
                           .summary = "An array of the values in the brackets.",
                           .example = "ARRAY[1, 2.5, NULL]",
                           .result = "{1,2.5,NULL}",
                           .internal = true});
  registry.Add<Subscript>(
      {.name = "subscript",
       .summary = "An element by its position from 1, or NULL if there is none.",
       .example = "(ARRAY['a', 'b'])[2]",
       .result = "b",
       .internal = true});
  registry.Add<Slice>({.name = "slice",
                       .summary = "The elements from one position to another.",
                       .example = "(ARRAY[5, 6, 7])[2:9]",
                       .result = "{6,7}",
                       .internal = true});
  registry.Add<Concatenate>({.name = "||",
                             .summary = "Joins two arrays, or an array and an element.",
                             .example = "ARRAY[1, 2] || 3",
                             .result = "{1,2,3}"});
  registry.Add<Append>({.name = "||"});
  registry.Add<Prepend>({.name = "||"});
  registry.Add<Has<true>>({.name = "@>",
                           .summary = "Whether the first array has every element of the second.",
                           .example = "ARRAY[1, 2, 3] @> ARRAY[3, 1]",
                           .result = "t"});
  registry.Add<IsContained>({.name = "<@",
                             .summary = "Whether the second array has every element of the first.",
                             .example = "ARRAY[1, 4] <@ ARRAY[1, 2]",
                             .result = "f"});
  registry.Add<Has<false>>({.name = "&&",
                            .summary = "Whether two arrays share an element.",
                            .example = "ARRAY[1, 4] && ARRAY[1, 2]",
                            .result = "t"});
}

}  // namespace

void AddArrayFunctions(Registry& registry) {
  registry.BeginSection("Arrays");
  AddOperators(registry);
  registry.Add<Count>({.name = "cardinality",
                       .summary = "The number of elements.",
                       .example = "cardinality(ARRAY[5, 6])",
                       .result = "2"});
  registry.Add<Length>({.name = "array_length",
                        .summary = "The same for dimension 1, but NULL for an empty array.",
                        .example = "array_length(ARRAY[5, 6], 1)",
                        .result = "2"});
  registry.Add<LowerBound>({.name = "array_lower",
                            .summary = "The first position of dimension 1.",
                            .example = "array_lower(ARRAY[5, 6], 1)",
                            .result = "1"});
  registry.Add<Length>({.name = "array_upper",
                        .summary = "The last position of dimension 1.",
                        .example = "array_upper(ARRAY[5, 6], 1)",
                        .result = "2"});
  registry.Add<Position>(
      {.name = "array_position",
       .summary = "Where a value or NULL first occurs, from the start or from the position given.",
       .example = "array_position(ARRAY['a', 'b', 'a'], 'a', 2)",
       .result = "3"});
  registry.Add<PositionFrom>({.name = "array_position"});
  registry.Add<Append>({.name = "array_append",
                        .summary = "Adds an element at the end.",
                        .example = "array_append(ARRAY[1], 2)",
                        .result = "{1,2}"});
  registry.Add<Prepend>({.name = "array_prepend",
                         .summary = "Adds an element at the start.",
                         .example = "array_prepend(2, ARRAY[1])",
                         .result = "{2,1}"});
  registry.Add<Concatenate>({.name = "array_cat",
                             .summary = "Joins two arrays.",
                             .example = "array_cat(ARRAY[1], ARRAY[2, 3])",
                             .result = "{1,2,3}"});
  registry.Add<Remove>({.name = "array_remove",
                        .summary = "Removes every occurrence of a value or of NULL.",
                        .example = "array_remove(ARRAY[1, NULL, 2], NULL)",
                        .result = "{1,2}"});
  registry.Add<Replace>({.name = "array_replace",
                         .summary = "Replaces every occurrence of a value or of NULL.",
                         .example = "array_replace(ARRAY[1, 2, 1], 1, 9)",
                         .result = "{9,2,9}"});
  registry.Add<Join>({.name = "array_to_string",
                      .summary = "Joins the elements with a delimiter. NULLs are left out, or "
                                 "spelled as a third argument.",
                      .example = "array_to_string(ARRAY[1, NULL, 3], '-', '?')",
                      .result = "1-?-3"});
  registry.Add<JoinWithNulls>({.name = "array_to_string"});
  registry.Add<Split>({.name = "string_to_array",
                       .summary = "Splits at a delimiter, or into characters if it is NULL. Pieces "
                                  "equal to a third argument become NULL.",
                       .example = "string_to_array('a,,b', ',', '')",
                       .result = "{a,NULL,b}"});
  registry.Add<SplitWithNulls>({.name = "string_to_array"});
}

}  // namespace weir
