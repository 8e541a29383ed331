#include "core/types/array_text.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <cstring>

#include "core/limits.h"
#include "core/types/array.h"
#include "core/types/codec.h"
#include "core/types/number.h"

namespace weir {
namespace {

bool SpellsNull(Text text) { return absl::EqualsIgnoreCase({text.data(), text.size()}, "NULL"); }

bool IsSyntax(char c) { return c == '{' || c == '}' || c == ',' || c == '"' || c == '\\'; }

// Splits an array's text into its elements' texts.
class ElementReader {
 public:
  ElementReader(Text text, Arena& arena) : rest_(text), end_(arena.Allocate<char>(text.size())) {}

  bool AtEnd() {
    SkipSpaces();
    return rest_.empty();
  }
  bool Take(char expected) {
    if (AtEnd() || rest_.front() != expected) return false;
    rest_.remove_prefix(1);
    return true;
  }

  RowResult<Text> TakeElement() {
    const bool quoted = Take('"');
    const char* const begin = end_;
    const char* significant_end = begin;  // Unquoted, trailing spaces count only if escaped.
    bool escaped = false;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      const bool escape = rest_.front() == '\\' && rest_.size() > 1;
      if (escape) {
        escaped = true;
        rest_.remove_prefix(1);
      } else if (quoted ? rest_.front() == '"' : IsSyntax(rest_.front())) {
        break;
      }
      *end_++ = rest_.front();
      if (quoted || escape || !absl::ascii_isspace(rest_.front())) significant_end = end_;
    }
    const Text element(begin, significant_end);
    if (quoted ? !Take('"') : element.empty()) return RowState::kInvalidText;
    if (!quoted && !escaped && SpellsNull(element)) return std::nullopt;
    return element;
  }

 private:
  void SkipSpaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  }

  Text rest_;
  char* end_;  // Of the elements so far, without their quotes and escapes.
};

void AppendElement(Text text, std::string& out) {
  const auto is_special = [](char c) { return IsSyntax(c) || absl::ascii_isspace(c); };
  if (!text.empty() && !SpellsNull(text) && std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

}  // namespace

RowResult<Array> ParseArray(Text text, Type type, Arena& arena) {
  if (text.size() > kMaxRecordBytes) return RowState::kValueTooLarge;
  ElementReader in(text, arena);
  if (!in.Take('{')) return RowState::kInvalidText;
  absl::InlinedVector<Datum, 16> elements;
  size_t bytes = 0;
  while (!in.Take('}')) {
    if (!elements.empty() && !in.Take(',')) return RowState::kInvalidText;
    const RowResult<Text> spelling = in.TakeElement();
    if (IsError(spelling.state())) return spelling.state();
    const RowResult<Datum> element =
        spelling ? ParseDatum(*spelling, type.Element(), arena) : Datum::Null(type.element);
    if (!element) return element.state();
    bytes += element->bytes().size();
    if (bytes > kMaxValueBytes) return RowState::kValueTooLarge;
    elements.push_back(*element);
  }
  if (!in.AtEnd()) return RowState::kInvalidText;
  return MakeArray(type.element, elements, arena);
}

void AppendText(Array array, std::string& out) {
  std::string spelling;
  out += '{';
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    if (i > 0) out += ',';
    const Datum element = ElementAt(array, i);
    if (element.is_null()) {
      out += "NULL";
      continue;
    }
    spelling.clear();
    AppendText(element, spelling);
    AppendElement(spelling, out);
  }
  out += '}';
}

void AppendJson(Array array, std::string& out) {
  out += '[';
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    if (i > 0) out += ',';
    const Datum element = ElementAt(array, i);
    if (element.is_null()) {
      out += "null";
    } else {
      AppendJson(element, out);
    }
  }
  out += ']';
}

// Each element is its length, which is 0 for NULL and otherwise counts itself, and its identity.
void AppendIdentity(Array array, std::string& out) {
  for (uint32_t i = 0; i < Cardinality(array); ++i) {
    const size_t start = out.size();
    out.append(sizeof(uint32_t), '\0');
    const Datum element = ElementAt(array, i);
    if (element.is_null()) continue;
    AppendIdentity(element, out);
    const uint32_t length = out.size() - start;
    std::memcpy(&out[start], &length, sizeof length);
  }
}

int Compare(Array a, Array b) {
  for (uint32_t i = 0; i < std::min(Cardinality(a), Cardinality(b)); ++i) {
    const Datum x = ElementAt(a, i);
    const Datum y = ElementAt(b, i);
    const int order =
        x.is_null() || y.is_null() ? Compare(x.is_null(), y.is_null()) : Compare(x, y);
    if (order != 0) return order;
  }
  return Compare(Cardinality(a), Cardinality(b));
}

}  // namespace weir
