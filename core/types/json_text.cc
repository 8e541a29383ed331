#include "core/types/json_text.h"

#include <fmt/core.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "core/types/ascii.h"

namespace weir {
namespace {

constexpr bool NeedsEscape(char c) {
  return static_cast<uint8_t>(c) < 0x20 || c == '"' || c == '\\';
}

// The same for any of eight bytes: subtracting from a byte that is too small sets its top bit.
constexpr bool AnyNeedsEscape(uint64_t word) {
  constexpr uint64_t kOnes = kHighBits >> 7;
  const uint64_t borrows = (word - (kOnes * 0x20)) | ((word ^ (kOnes * '"')) - kOnes) |
                           ((word ^ (kOnes * '\\')) - kOnes);
  return (borrows & ~word & kHighBits) != 0;
}

size_t PlainLength(Text text) {
  size_t length = 0;
  for (uint64_t word = 0; length + sizeof word <= text.size(); length += sizeof word) {
    std::memcpy(&word, text.data() + length, sizeof word);
    if (AnyNeedsEscape(word)) break;
  }
  while (length < text.size() && !NeedsEscape(text[length])) ++length;
  return length;
}

void AppendEscape(char c, std::string& out) {
  constexpr Text kCharacters = "\"\\\b\f\n\r\t";
  constexpr Text kLetters = R"("\bfnrt)";
  out += '\\';
  if (const size_t known = kCharacters.find(c); known != Text::npos) {
    out += kLetters[known];
  } else {
    out += fmt::format("u{:04x}", static_cast<int>(c));
  }
}

}  // namespace

void AppendJsonString(Text text, std::string& out) {
  // Most strings are short and plain, and one append costs less than three.
  if (std::array<char, 34> quoted; text.size() <= quoted.size() - 2) {
    bool plain = true;
    for (size_t i = 0; i < text.size(); ++i) {
      quoted[i + 1] = text[i];
      plain &= !NeedsEscape(text[i]);
    }
    if (plain) {
      quoted[0] = quoted[text.size() + 1] = '"';
      out.append(quoted.data(), text.size() + 2);
      return;
    }
  }
  out += '"';
  for (size_t plain = PlainLength(text); plain < text.size(); plain = PlainLength(text)) {
    out += text.substr(0, plain);
    AppendEscape(text[plain], out);
    text.remove_prefix(plain + 1);
  }
  out += text;
  out += '"';
}

}  // namespace weir
