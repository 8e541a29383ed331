#include "queries/excerpt.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "core/types/unicode.h"

namespace weir {
namespace {

constexpr size_t kContextBytes = 72;
constexpr std::string_view kEllipsis = "...";

// Appends `text` in a form fit for a terminal, and returns how many cells it takes there.
size_t AppendPrintable(std::string_view text, std::string& out) {
  size_t cells = 0;
  while (!text.empty()) {
    utf8proc_int32_t code_point = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code_point);
    if (length < 0 || utf8proc_category(code_point) == UTF8PROC_CATEGORY_CC) {
      out += code_point == '\t' ? ' ' : '?';
      ++cells;
    } else {
      out += text.substr(0, length);
      cells += utf8proc_charwidth(code_point);
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  return cells;
}

}  // namespace

size_t FindCredential(std::string_view statement) {
  const std::string lower = absl::AsciiStrToLower({statement.data(), statement.size()});
  size_t first = std::string_view::npos;
  if (lower.find("kafka") == std::string::npos) return first;
  for (const std::string_view name : {"password", "key.pem", "jaas.config", "secret"}) {
    const size_t at = lower.find(name);
    if (at != std::string::npos) first = std::min(first, at + name.size());
  }
  return first;
}

std::string Excerpt(std::string_view text, Place place) {
  const size_t credential = FindCredential(text);
  if (place.offset >= credential) return {};
  std::string_view before = text.substr(0, place.offset);
  std::string_view after = text.substr(before.size());
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  after = after.substr(0, after.find_first_of("\r\n"));

  std::string line;
  if (before.size() > kContextBytes) {
    before.remove_prefix(before.size() - kContextBytes);
    while (!before.empty() && IsContinuationByte(before.front())) before.remove_prefix(1);
    line = kEllipsis;
  }
  size_t shown = std::min({after.size(), kContextBytes, credential - place.offset});
  while (shown > 0 && shown < after.size() && IsContinuationByte(after[shown])) --shown;
  const size_t marked = std::min(place.length, shown);

  size_t indent = line.size();
  indent += AppendPrintable(before, line);
  const size_t carets = AppendPrintable(after.substr(0, marked), line);
  AppendPrintable(after.substr(marked, shown - marked), line);
  if (shown < after.size()) line += kEllipsis;
  return fmt::format("  {}\n  {}{}", line, std::string(indent, ' '),
                     std::string(std::max<size_t>(carets, 1), '^'));
}

}  // namespace weir
