#include "core/types/unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "core/types/ascii.h"

namespace weir {
namespace {

constexpr char32_t kSharpS = 0xDF;

size_t Encode(char32_t c, char* out) {
  return utf8proc_encode_char(static_cast<int32_t>(c), reinterpret_cast<uint8_t*>(out));
}

// Flips the case of the 26 ASCII letters from kFirst on, in each byte of an ASCII word.
template <char kFirst>
constexpr uint64_t FlipLetters(uint64_t word) {
  constexpr uint64_t kOnes = kHighBits >> 7;
  const uint64_t from_first = word + (kOnes * (0x80 - kFirst));
  const uint64_t past_last = word + (kOnes * (0x80 - kFirst - 26));
  return word ^ ((from_first & ~past_last & kHighBits) >> 2);
}

// On ASCII, kMap must flip the letters from kFirst on and do nothing else.
template <char32_t (*kMap)(char32_t), char kFirst>
Text MapCase(Text text, Arena& arena) {
  if (IsAscii(text)) {
    char* out = arena.Allocate<char>(text.size());
    const auto flip_word_at = [&](size_t i) {
      uint64_t word = 0;
      std::memcpy(&word, text.data() + i, sizeof word);
      word = FlipLetters<kFirst>(word);
      std::memcpy(out + i, &word, sizeof word);
    };
    if (text.size() < sizeof(uint64_t)) {
      std::ranges::transform(text, out,
                             [](char c) { return static_cast<char>(FlipLetters<kFirst>(c)); });
    } else {
      const size_t last = text.size() - sizeof(uint64_t);
      for (size_t i = 0; i < last; i += sizeof(uint64_t)) flip_word_at(i);
      flip_word_at(last);
    }
    return {out, text.size()};
  }
  // At worst, a character of two bytes becomes one of three.
  char* out = arena.Allocate<char>(text.size() + (text.size() / 2));
  size_t size = 0;
  while (!text.empty()) size += Encode(kMap(TakeCharacter(text)), out + size);
  return {out, size};
}

utf8proc_category_t CategoryOf(char32_t c) { return utf8proc_category(static_cast<int32_t>(c)); }

bool IsAlnum(char32_t c) {
  const utf8proc_category_t category = CategoryOf(c);
  if (category == UTF8PROC_CATEGORY_MN) {
    // Vowel signs are parts of words. Accents and variation selectors are not.
    const utf8proc_property_t& property = *utf8proc_get_property(static_cast<int32_t>(c));
    return property.combining_class == 0 && property.ignorable == 0;
  }
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         category == UTF8PROC_CATEGORY_MC || category == UTF8PROC_CATEGORY_ND ||
         category == UTF8PROC_CATEGORY_NL;
}

bool IsBlank(char32_t c) {
  const bool no_break = c == 0xA0 || c == 0x2007 || c == 0x202F;
  return c == '\t' || (CategoryOf(c) == UTF8PROC_CATEGORY_ZS && !no_break);
}

bool IsSeparator(char32_t c) { return c == 0x2028 || c == 0x2029; }

bool IsPrintable(char32_t c) {
  const utf8proc_category_t category = CategoryOf(c);
  return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CN && !IsSeparator(c);
}

}  // namespace

size_t CountCharacters(Text text) {
  if (IsAscii(text)) return text.size();
  return text.size() - std::ranges::count_if(text, IsContinuationByte);
}

Text FirstCharacters(Text text, int64_t count) {
  if (count >= std::ssize(text)) return text;
  size_t size = 0;
  for (; size < text.size(); ++size) {
    if (!IsContinuationByte(text[size]) && count-- <= 0) break;
  }
  return text.substr(0, size);
}

char32_t TakeCharacter(Text& text) {
  int32_t c = static_cast<uint8_t>(text[0]);
  ptrdiff_t size = 1;
  if (c >= 0x80) {
    size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
  }
  text.remove_prefix(std::max<ptrdiff_t>(size, 1));
  return c;
}

void AppendCharacter(char32_t c, std::string& out) {
  std::array<char, 4> bytes;
  out.append(bytes.data(), Encode(c, bytes.data()));
}

char32_t ToLower(char32_t c) {
  return c < 0x80 ? FlipLetters<'A'>(c) : utf8proc_tolower(static_cast<int32_t>(c));
}

char32_t ToUpper(char32_t c) {
  if (c == kSharpS) return c;  // utf8proc departs from Unicode's simple mapping here.
  return c < 0x80 ? FlipLetters<'a'>(c) : utf8proc_toupper(static_cast<int32_t>(c));
}

char32_t FoldCharacter(char32_t c) { return ToLower(ToUpper(c)); }

Text ToLower(Text text, Arena& arena) { return MapCase<ToLower, 'A'>(text, arena); }
Text ToUpper(Text text, Arena& arena) { return MapCase<ToUpper, 'a'>(text, arena); }
Text FoldCase(Text text, Arena& arena) { return MapCase<FoldCharacter, 'A'>(text, arena); }

bool IsIn(CharacterClass group, char32_t c) {
  using enum CharacterClass;
  const bool digit = c >= '0' && c <= '9';
  switch (group) {
    case kAlnum:
      return IsAlnum(c);
    case kAlpha:
      return IsAlnum(c) && !digit;
    case kAscii:
      return c < 0x80;
    case kBlank:
      return c == ' ' || c == '\t';
    case kCntrl:
      return CategoryOf(c) == UTF8PROC_CATEGORY_CC;
    case kDigit:
      return digit;
    case kGraph:
      return IsPrintable(c) && !IsBlank(c);
    case kLower:
      return CategoryOf(c) == UTF8PROC_CATEGORY_LL || ToUpper(c) != c;
    case kPrint:
      return IsPrintable(c);
    case kPunct:
      return IsPrintable(c) && !IsBlank(c) && !IsAlnum(c);
    case kSpace:
      return (c >= '\t' && c <= '\r') || IsBlank(c) || IsSeparator(c);
    case kUpper:
      return CategoryOf(c) == UTF8PROC_CATEGORY_LU || ToLower(c) != c;
    case kXdigit:
      return c < 0x80 && HexValue(static_cast<char>(c)) >= 0;
    case kWord:
      break;
  }
  return IsAlnum(c) || c == '_';
}

}  // namespace weir
