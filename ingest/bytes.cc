#include "ingest/bytes.h"

#include <simdjson.h>

#include "core/types/json_text.h"
#include "core/types/unicode.h"

namespace weir {

size_t CountByte(std::string_view bytes, char byte) {
  constexpr size_t kRunBytes = 127 * sizeof(Lanes);  // No lane can overflow within a run.
  const Lanes wanted = FillLanes(byte);
  size_t count = 0;
  while (bytes.size() >= sizeof(Lanes)) {
    const size_t run = std::min(kRunBytes, bytes.size() / sizeof(Lanes) * sizeof(Lanes));
    Lanes counts{};
#pragma GCC unroll 4
    for (size_t i = 0; i < run; i += sizeof(Lanes)) counts -= LoadLanes(&bytes[i]) == wanted;
    for (size_t i = 0; i < sizeof(Lanes); ++i) count += counts[i];
    bytes.remove_prefix(run);
  }
  return count + std::ranges::count(bytes, byte);
}

bool IsText(std::string_view bytes) {
  return bytes.find('\0') == std::string_view::npos && simdjson::validate_utf8(bytes);
}

std::string ToLower(std::string_view text) {
  std::string lower(text);
  if (IsAscii(text) || !IsText(text)) {
    std::ranges::transform(lower, lower.begin(), LowerAscii);
    return lower;
  }
  Arena arena;
  return lower.assign(ToLower(text, arena));
}

std::string_view MinifyJson(std::string_view json, Arena& arena) {
  char* minified = arena.Allocate<char>(json.size());
  size_t size = 0;
  if (simdjson::minify(json.data(), json.size(), minified, size) != simdjson::SUCCESS) return json;
  return {minified, size};
}

std::string Excerpt(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  size_t size = std::min(text.size(), kMostBytes);
  while (size > 0 && size < text.size() && IsContinuationByte(text[size])) --size;
  std::string excerpt;
  AppendJsonString(text.substr(0, size), excerpt);
  if (size < text.size()) excerpt += "...";
  return excerpt;
}

}  // namespace weir
