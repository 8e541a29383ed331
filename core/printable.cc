#include "core/printable.h"

#include <fmt/core.h>
#include <utf8proc.h>

namespace weir {
namespace {

// Removes the first character of `bytes`, or one byte if there is none, which gives -1.
utf8proc_int32_t TakeCharacter(std::string_view& bytes) {
  utf8proc_int32_t character = -1;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                       static_cast<utf8proc_ssize_t>(bytes.size()), &character);
  bytes.remove_prefix(size > 0 ? size : 1);
  return character;
}

}  // namespace

void AppendPrintable(std::string_view bytes, std::string& out) {
  while (!bytes.empty()) {
    const char* start = bytes.data();
    const utf8proc_int32_t character = TakeCharacter(bytes);
    const std::string_view taken(start, bytes.data());
    if (character == '\n' || character == '\t' || character == '\r') {
      out += character == '\n' ? "\\n" : (character == '\t' ? "\\t" : "\\r");
    } else if (character < 0 || utf8proc_category(character) == UTF8PROC_CATEGORY_CC) {
      for (const char byte : taken) out += fmt::format("\\x{:02X}", static_cast<uint8_t>(byte));
    } else {
      out += taken;
    }
  }
}

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(TakeCharacter(text));
  return width;
}

std::string_view CutToWidth(std::string_view text, size_t width) {
  size_t used = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const char* start = rest.data();
    used += utf8proc_charwidth(TakeCharacter(rest));
    if (used > width) return {text.data(), start};
  }
  return text;
}

std::string WithCommas(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", WithCommas(number / 1000), number % 1000);
}

}  // namespace weir
