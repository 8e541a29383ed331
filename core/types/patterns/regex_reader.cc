#include "core/types/patterns/regex_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/types/ascii.h"

namespace weir {
namespace {

constexpr char32_t kMaxRepetitions = 255;

CharacterClass ClassNamed(Text name) {
  // In the order of CharacterClass.
  constexpr auto kNames =
      std::to_array<Text>({"alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower",
                           "print", "punct", "space", "upper", "xdigit", "word"});
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw InvalidRegex("a character class is unknown");
  return static_cast<CharacterClass>(found - kNames.begin());
}

}  // namespace

char32_t RegexReader::Next() {
  if (done()) throw InvalidRegex("it ends inside an escape or brackets");
  return TakeCharacter(rest_);
}

Text RegexReader::Until(Text closer) {
  const size_t end = rest_.find(closer);
  if (end == Text::npos) throw InvalidRegex(fmt::format("a {} is missing", closer));
  const Text inside = rest_.substr(0, end);
  rest_.remove_prefix(end + closer.size());
  return inside;
}

char32_t RegexReader::ReadNumber(int base, size_t least_digits, size_t most_digits) {
  const Text digits = rest_.substr(0, most_digits);
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  const size_t count = end - digits.begin();
  if (error != std::errc() || count < least_digits || value > kMaxCharacter) {
    throw InvalidRegex("a number in an escape or a count is malformed");
  }
  rest_.remove_prefix(count);
  return value;
}

int RegexReader::ReadCount() {
  const char32_t count = ReadNumber(10, 1, Text::npos);
  if (count > kMaxRepetitions) throw InvalidRegex("a repetition count is over 255");
  return static_cast<int>(count);
}

char32_t RegexReader::ReadOctal() {
  size_t group = 0;
  const char* end = std::from_chars(rest_.begin(), rest_.end(), group).ptr;
  if (!At("0") && (end == rest_.begin() + 1 || group <= captures_)) {
    throw InvalidRegex("back-references are not supported");
  }
  return ReadNumber(8, 1, rest_[0] <= '3' ? 3 : 2);
}

std::optional<char32_t> RegexReader::ReadMember(RegexNode& set) {
  if (!Take("\\")) return Next();
  if (!done() && IsDigit(rest_[0])) return ReadOctal();
  const char32_t c = Next();
  if (c >= 0x80 || !IsIn(CharacterClass::kAlpha, c)) return c;

  const char letter = static_cast<char>(c);
  if (const size_t i = Text("abBefnrtv").find(letter); i != Text::npos) {
    return Text("\a\b\\\x1b\f\n\r\t\v")[i];
  }
  if (letter == 'c') return Next() & 0x1F;
  if (letter == 'u') return ReadNumber(16, 4, 4);
  if (letter == 'U') return ReadNumber(16, 8, 8);
  if (letter == 'x') return ReadNumber(16, 1, Text::npos);

  constexpr std::array kClasses = {CharacterClass::kDigit, CharacterClass::kSpace,
                                   CharacterClass::kWord};
  const size_t i = Text("dsw").find(LowerAscii(letter));
  if (i == Text::npos) throw InvalidRegex(fmt::format("\\{} is not an escape here", letter));
  set.classes.push_back({kClasses[i], letter != LowerAscii(letter)});
  return std::nullopt;
}

std::optional<char32_t> RegexReader::ReadBracketMember(RegexNode& set) {
  if (Take("[:")) {
    set.classes.push_back({ClassNamed(Until(":]"))});
    return std::nullopt;
  }
  const bool collating = Take("[.");
  if (!collating && !Take("[=")) return ReadMember(set);
  Text name = Until(collating ? ".]" : "=]");
  if (CountCharacters(name) != 1) throw InvalidRegex("named characters are not supported");
  return TakeCharacter(name);
}

void RegexReader::ReadBrackets(RegexNode& set) {
  set.negated = Take("^");
  do {
    const std::optional<char32_t> first = ReadBracketMember(set);
    std::optional<char32_t> last = first;
    if (!At("-]") && Take("-")) {
      last = ReadBracketMember(set);
      if (!first || !last || *last < *first || (At("-") && !At("-]"))) {
        throw InvalidRegex("a character range is malformed");
      }
    }
    if (first && last) set.ranges.push_back({*first, *last});
  } while (!Take("]"));
}

}  // namespace weir
