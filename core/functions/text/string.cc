// Positions and lengths count characters, from 1.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/functions/families.h"
#include "core/functions/text/text_builder.h"
#include "core/types/text.h"

namespace weir {
namespace {

enum Side : uint8_t { kLeft = 1, kRight = 2, kBoth = kLeft | kRight };

// Where each character of a text first occurs in it, counting from 1; 0 for the other characters.
class CharacterPositions {
 public:
  explicit CharacterPositions(Text text) {
    for (uint32_t position = 1; !text.empty(); ++position) {
      const char32_t c = TakeCharacter(text);
      uint32_t& first = c < ascii_.size() ? ascii_[c] : others_[c];
      if (first == 0) first = position;
    }
  }

  uint32_t Of(char32_t c) const {
    if (c < ascii_.size()) return ascii_[c];
    const auto found = others_.find(c);
    return found == others_.end() ? 0 : found->second;
  }

 private:
  std::array<uint32_t, 0x80> ascii_{};
  absl::flat_hash_map<char32_t, uint32_t> others_;
};

Text After(Text text, int64_t count) { return text.substr(FirstCharacters(text, count).size()); }

Text LastCharacter(Text text) {
  size_t start = text.size() - 1;
  while (start > 0 && IsContinuationByte(text[start])) --start;
  return text.substr(start);
}

int32_t Length(Text text) { return static_cast<int32_t>(CountCharacters(text)); }
int32_t OctetLength(Text text) { return static_cast<int32_t>(text.size()); }
int32_t BitLength(Text text) { return 8 * OctetLength(text); }

Text Lower(Arena& arena, Text text) { return ToLower(text, arena); }
Text Upper(Arena& arena, Text text) { return ToUpper(text, arena); }

RowResult<Text> Initcap(Arena& arena, Text text) {
  std::string result;
  for (bool in_word = false; !text.empty();) {
    const char32_t c = TakeCharacter(text);
    AppendCharacter(in_word ? ToLower(c) : ToUpper(c), result);
    in_word = IsIn(CharacterClass::kAlnum, c);
  }
  return KeepText(result, arena);
}

Text SubstringFrom(Text text, int32_t start) { return After(text, int64_t{start} - 1); }

RowResult<Text> Substring(Text text, int32_t start, int32_t count) {
  if (count < 0) return RowState::kNegativeLength;
  return SubstringFrom(FirstCharacters(text, int64_t{start} + count - 1), start);
}

Text Left(Text text, int32_t count) {
  return FirstCharacters(text, count < 0 ? Length(text) + count : count);
}

Text Right(Text text, int32_t count) {
  return After(text, count < 0 ? -int64_t{count} : Length(text) - count);
}

template <Side kSide>
Text Trim(Text text, Text characters) {
  const CharacterPositions unwanted(characters);
  const auto is_unwanted = [&](Text rest) { return unwanted.Of(TakeCharacter(rest)) != 0; };
  while ((kSide & kLeft) != 0 && !text.empty() && is_unwanted(text)) TakeCharacter(text);
  while ((kSide & kRight) != 0 && !text.empty() && is_unwanted(LastCharacter(text))) {
    text.remove_suffix(LastCharacter(text).size());
  }
  return text;
}

template <Side kSide>
Text TrimSpaces(Text text) {
  return Trim<kSide>(text, " ");
}

template <Side kSide>
RowResult<Text> Pad(Arena& arena, Text text, int32_t length, Text fill) {
  const int64_t missing = int64_t{length} - Length(text);
  if (missing <= 0 || fill.empty()) return FirstCharacters(text, length);
  TextBuilder result;
  if (kSide == kRight) result.Append(text);
  result.Repeat(fill, missing / Length(fill));
  result.Append(FirstCharacters(fill, missing % Length(fill)));
  if (kSide == kLeft) result.Append(text);
  return result.Finish(arena);
}

template <Side kSide>
RowResult<Text> PadWithSpaces(Arena& arena, Text text, int32_t length) {
  return Pad<kSide>(arena, text, length, " ");
}

RowResult<Text> Repeat(Arena& arena, Text text, int32_t count) {
  TextBuilder result;
  result.Repeat(text, std::max(count, 0));
  return result.Finish(arena);
}

RowResult<Text> Replace(Arena& arena, Text text, Text from, Text to) {
  size_t at = from.empty() ? Text::npos : Find(text, from);
  if (at == Text::npos) return text;
  TextBuilder result;
  for (; at != Text::npos; at = Find(text, from)) {
    result.Append(text.substr(0, at));
    result.Append(to);
    text.remove_prefix(at + from.size());
  }
  result.Append(text);
  return result.Finish(arena);
}

RowResult<Text> Translate(Arena& arena, Text text, Text from, Text to) {
  const CharacterPositions positions(from);
  std::u32string replacements;
  while (!to.empty()) replacements += TakeCharacter(to);
  std::string result;
  while (!text.empty() && result.size() <= kMaxValueBytes) {
    const char32_t c = TakeCharacter(text);
    const uint32_t position = positions.Of(c);
    if (position > replacements.size()) continue;
    AppendCharacter(position == 0 ? c : replacements[position - 1], result);
  }
  return KeepText(result, arena);
}

RowResult<Text> Overlay(Arena& arena, Text text, Text inset, int32_t start, int32_t count) {
  if (start <= 0) return RowState::kNegativeLength;
  int32_t end = 0;
  if (__builtin_add_overflow(start, count, &end)) return RowState::kOverflow;
  return Join({FirstCharacters(text, start - 1), inset, SubstringFrom(text, end)}, arena);
}

RowResult<Text> OverlayOwnLength(Arena& arena, Text text, Text inset, int32_t start) {
  return Overlay(arena, text, inset, start, Length(inset));
}

int32_t Position(Text text, Text part) {
  const size_t at = Find(text, part);
  return at == Text::npos ? 0 : Length(text.substr(0, at)) + 1;
}

bool StartsWith(Text text, Text prefix) { return text.starts_with(prefix); }

RowResult<Text> SplitPart(Text text, Text delimiter, int32_t field) {
  if (field == 0) return RowState::kInvalidArgument;
  const auto next = [&](size_t from) {
    return delimiter.empty() ? Text::npos : Find(text, delimiter, from);
  };
  if (field < 0) {
    for (size_t at = next(0); at != Text::npos; at = next(at + delimiter.size())) ++field;
    field += 2;
    if (field <= 0) return Text();
  }
  size_t start = 0;
  for (; field > 1; --field) {
    const size_t at = next(start);
    if (at == Text::npos) return Text();
    start = at + delimiter.size();
  }
  return text.substr(start, next(start) - start);
}

Text Reverse(Arena& arena, Text text) {
  char* out = arena.Allocate<char>(text.size());
  for (Text rest = text; !rest.empty();) {
    const Text last = LastCharacter(rest);
    std::ranges::copy(last, out + text.size() - rest.size());
    rest.remove_suffix(last.size());
  }
  return {out, text.size()};
}

int32_t Ascii(Text text) { return text.empty() ? 0 : static_cast<int32_t>(TakeCharacter(text)); }

RowResult<Text> Chr(Arena& arena, int32_t code) {
  const auto c = static_cast<char32_t>(code);
  if (c == 0 || c > kMaxCharacter || IsSurrogate(c)) return RowState::kInvalidArgument;
  std::string text;
  AppendCharacter(c, text);
  return arena.Copy(text);
}

void AddMeasures(Registry& registry) {
  registry.Add<Length>({"length", "The number of characters.", "length('café')", "4"});
  registry.Add<Length>({"char_length", "The same as `length`.", "char_length('café')", "4"});
  registry.Add<Length>({"character_length", "The same as `length`.", "character_length('')", "0"});
  registry.Add<OctetLength>({"octet_length", "The number of bytes.", "octet_length('café')", "5"});
  registry.Add<BitLength>({"bit_length", "The number of bits.", "bit_length('café')", "40"});
  registry.Add<Position>({"strpos", "Where the second text first occurs in the first, or 0.",
                          "strpos('weir', 'i')", "3"});
  registry.Add<Position>(
      {"position", "`strpos` in standard syntax.", "position('i' IN 'weir')", "3"});
  registry.Add<StartsWith>({"starts_with", "Whether the first text starts with the second.",
                            "starts_with('weir', 'we')", "t"});
  registry.Add<StartsWith>({"^@", "The same as `starts_with`.", "'weir' ^@ 'ir'", "f"});
  registry.Add<Ascii>({"ascii", "The code point of the first character.", "ascii('é')", "233"});
}

void AddParts(Registry& registry) {
  registry.Add<Substring>({"substr", "The characters from a position, all or a number of them.",
                           "substr('stream', 2, 3)", "tre"});
  registry.Add<SubstringFrom>({"substr"});
  registry.Add<Substring>(
      {"substring", "`substr` in standard syntax.", "substring('stream' FROM 3 FOR 2)", "re"});
  registry.Add<SubstringFrom>({"substring"});
  registry.Add<Left>({"left", "The first n characters, or if n is negative all but the last -n.",
                      "left('stream', -2)", "stre"});
  registry.Add<Right>({"right", "The last n characters, or if n is negative all but the first -n.",
                       "right('stream', 2)", "am"});
  registry.Add<SplitPart>({"split_part",
                           "The nth field between delimiters. A negative n counts from the end.",
                           "split_part('a.b.c', '.', -1)", "c"});
  registry.Add<Trim<kBoth>>({"btrim",
                             "Removes spaces, or the given characters, from both ends. "
                             "`trim([LEADING | TRAILING | BOTH] characters FROM text)` works too.",
                             "btrim('-+a-b-', '+-')", "a-b"});
  registry.Add<TrimSpaces<kBoth>>({"btrim"});
  registry.Add<Trim<kLeft>>({"ltrim", "`btrim` at the start only.", "ltrim('0070', '0')", "70"});
  registry.Add<TrimSpaces<kLeft>>({"ltrim"});
  registry.Add<Trim<kRight>>({"rtrim", "`btrim` at the end only.", "rtrim('0070', '0')", "007"});
  registry.Add<TrimSpaces<kRight>>({"rtrim"});
}

void AddChanges(Registry& registry) {
  registry.Add<Lower>({"lower", "In lower case.", "lower('ÉCLUSE')", "écluse"});
  registry.Add<Upper>({"upper", "In upper case.", "upper('écluse')", "ÉCLUSE"});
  registry.Add<Initcap>({"initcap", "Each word with a capital first, and then lower case.",
                         "initcap('mill RACE')", "Mill Race"});
  registry.Add<Pad<kLeft>>({"lpad",
                            "Fills to a length from the left, with spaces or the given text. A "
                            "longer text is cut.",
                            "lpad('7', 3, '0')", "007"});
  registry.Add<PadWithSpaces<kLeft>>({"lpad"});
  registry.Add<Pad<kRight>>({"rpad", "`lpad` from the right.", "rpad('a', 4, 'xy')", "axyx"});
  registry.Add<PadWithSpaces<kRight>>({"rpad"});
  registry.Add<Repeat>({"repeat", "A text n times.", "repeat('ab', 3)", "ababab"});
  registry.Add<Replace>({"replace", "Replaces each occurrence of the second text with the third.",
                         "replace('a-b-c', '-', '::')", "a::b::c"});
  registry.Add<Translate>({"translate",
                           "Replaces each character of the second text with the one at its place "
                           "in the third, or with nothing.",
                           "translate('1,234.5', '.,', ',')", "1234,5"});
  registry.Add<Overlay>({"overlay", "Replaces some characters, by default as many as it puts in.",
                         "overlay('stream' PLACING '--' FROM 2 FOR 3)", "s--am"});
  registry.Add<OverlayOwnLength>({"overlay"});
  registry.Add<Reverse>({"reverse", "The characters in reverse.", "reverse('flow')", "wolf"});
  registry.Add<Chr>({"chr", "The character with a code point.", "chr(233)", "é"});
}

}  // namespace

void AddStringFunctions(Registry& registry) {
  registry.BeginSection("Text");
  AddMeasures(registry);
  AddParts(registry);
  AddChanges(registry);
}

}  // namespace weir
