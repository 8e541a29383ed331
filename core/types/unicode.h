// Text as a sequence of characters, which are Unicode code points.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/arena.h"
#include "core/types/scalars.h"

namespace weir {

inline constexpr char32_t kMaxCharacter = 0x10FFFF;

constexpr bool IsContinuationByte(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }
constexpr bool IsSurrogate(char32_t c) { return c >= 0xD800 && c <= 0xDFFF; }

size_t CountCharacters(Text text);
// The first `count` characters, or all if there are fewer. A negative count gives none.
Text FirstCharacters(Text text, int64_t count);
// Removes the first character from `text`, which is not empty.
char32_t TakeCharacter(Text& text);
void AppendCharacter(char32_t c, std::string& out);

// One character for one, whatever the language: ß has no capital.
char32_t ToLower(char32_t c);
char32_t ToUpper(char32_t c);
// The same for a character and for its ToLower and ToUpper.
char32_t FoldCharacter(char32_t c);

// The results are always in the arena.
Text ToLower(Text text, Arena& arena);
Text ToUpper(Text text, Arena& arena);
// Maps each character on its own, so if a contains b then FoldCase(a) contains FoldCase(b). Texts
// that are equal under lower(), ILIKE or a case-insensitive regular expression fold alike.
Text FoldCase(Text text, Arena& arena);

// The classes of regular expressions. As in the GNU C library, the digits of other scripts count as
// letters.
enum class CharacterClass : uint8_t {
  kAlnum,
  kAlpha,
  kAscii,
  kBlank,
  kCntrl,
  kDigit,
  kGraph,
  kLower,
  kPrint,
  kPunct,
  kSpace,
  kUpper,
  kXdigit,
  kWord,
};
bool IsIn(CharacterClass group, char32_t c);

}  // namespace weir
