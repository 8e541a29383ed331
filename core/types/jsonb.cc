#include "core/types/jsonb.h"

#include <algorithm>
#include <cstring>

#include "core/limits.h"
#include "core/types/json_text.h"
#include "core/types/number.h"

namespace weir {
namespace {

constexpr size_t kTrailerBytes = 2;

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

enum class Style : uint8_t { kCompact, kSpaced, kPretty };

void AppendLineBreak(size_t depth, std::string& out) {
  out += '\n';
  out.append(4 * depth, ' ');
}

template <Style kStyle>
void Print(Jsonb value, size_t depth, std::string& out) {
  switch (KindOf(value)) {
    case JsonKind::kNull:
      out += "null";
      return;
    case JsonKind::kString:
      AppendJsonString(StringOf(value), out);
      return;
    case JsonKind::kNumber:
      out += NumberOf(value);
      return;
    case JsonKind::kBool:
      out += BoolOf(value) ? "true" : "false";
      return;
    case JsonKind::kArray:
    case JsonKind::kObject:
      break;
  }
  const bool is_object = KindOf(value) == JsonKind::kObject;
  const JsonItems items(value);
  out += is_object ? '{' : '[';
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += kStyle == Style::kSpaced ? ", " : ",";
    if constexpr (kStyle == Style::kPretty) {
      if (out.size() > kMaxValueBytes) return;
      AppendLineBreak(depth + 1, out);
    }
    if (is_object) {
      AppendJsonString(items.key(i), out);
      out += kStyle == Style::kCompact ? ":" : ": ";
    }
    Print<kStyle>(items.value(i), depth + 1, out);
  }
  if constexpr (kStyle == Style::kPretty) AppendLineBreak(depth, out);
  out += is_object ? '}' : ']';
}

// The spelling that all equal numbers share.
Text WithoutTrailingZeros(Text number) {
  if (number.find('.') == Text::npos) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
}

int CompareNumbers(Text a, Text b) {
  const bool negative = a.starts_with('-');
  if (negative != b.starts_with('-')) return negative ? -1 : 1;
  if (negative) std::swap(a, b);
  const auto whole_digits = [](Text number) { return std::min(number.find('.'), number.size()); };
  const int order = Compare(whole_digits(a), whole_digits(b));
  return order != 0 ? order : WithoutTrailingZeros(a).compare(WithoutTrailingZeros(b));
}

int CompareNested(Jsonb a, Jsonb b) {
  if (KindOf(a) != KindOf(b)) return KindOf(a) < KindOf(b) ? -1 : 1;
  if (KindOf(a) == JsonKind::kNumber) return CompareNumbers(NumberOf(a), NumberOf(b));
  if (!IsContainer(a)) return a.bytes.compare(b.bytes);
  const JsonItems x(a);
  const JsonItems y(b);
  int order = Compare(x.size(), y.size());
  for (uint32_t i = 0; order == 0 && i < x.size(); ++i) {
    if (KindOf(a) == JsonKind::kObject) order = x.key(i).compare(y.key(i));
    if (order == 0) order = CompareNested(x.value(i), y.value(i));
  }
  return order;
}

}  // namespace

JsonItems::JsonItems(Jsonb value)
    : bytes_(value.bytes.data()), is_object_(KindOf(value) == JsonKind::kObject) {
  if (!IsContainer(value)) return;
  const char* trailer = bytes_ + value.bytes.size() - kTrailerBytes;
  width_ = trailer[0];
  table_ = trailer - width_;
  size_ = Offset(0);
  table_ -= (is_object_ ? size_t{3} * size_ : size_t{size_} + 1) * width_;
}

uint32_t JsonItems::Offset(size_t index) const {
  const char* at = table_ + (index * width_);
  if (width_ == 1) return Load<uint8_t>(at);
  return width_ == 2 ? Load<uint16_t>(at) : Load<uint32_t>(at);
}

Jsonb JsonItems::value(uint32_t index) const {
  const size_t at = is_object_ ? (size_t{3} * index) + 1 : index;
  return {{bytes_ + Offset(at), bytes_ + Offset(at + 1)}};
}

Text JsonItems::key(uint32_t index) const {
  const size_t at = size_t{3} * index;
  return {bytes_ + Offset(at), bytes_ + Offset(at + 1)};
}

size_t DepthOf(Jsonb value) {
  return IsContainer(value) ? static_cast<uint8_t>(value.bytes.back()) + 1 : 0;
}

[[gnu::flatten]] std::optional<Jsonb> FindMember(Jsonb value, Text key) {
  if (KindOf(value) != JsonKind::kObject) return std::nullopt;
  const JsonItems members(value);
  uint32_t low = 0;
  uint32_t high = members.size();
  while (low < high) {
    const uint32_t middle = (low + high) / 2;
    const int order = CompareKeys(members.key(middle), key);
    if (order == 0) return members.value(middle);
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

void AppendText(Jsonb value, std::string& out) { Print<Style::kSpaced>(value, 0, out); }
void AppendJson(Jsonb value, std::string& out) { Print<Style::kCompact>(value, 0, out); }
bool AppendPretty(Jsonb value, std::string& out) {
  Print<Style::kPretty>(value, 0, out);
  return out.size() <= kMaxValueBytes;
}

void AppendIdentity(Jsonb value, std::string& out) {
  const auto append_count = [&out](uint32_t count) {
    out.append(reinterpret_cast<const char*>(&count), sizeof count);
  };
  const auto append_text = [&](Text text) {
    append_count(text.size());
    out += text;
  };
  out += static_cast<char>(KindOf(value));
  if (!IsContainer(value)) {
    append_text(KindOf(value) == JsonKind::kNumber ? WithoutTrailingZeros(NumberOf(value))
                                                   : value.bytes.substr(1));
    return;
  }
  const JsonItems items(value);
  append_count(items.size());
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (KindOf(value) == JsonKind::kObject) append_text(items.key(i));
    AppendIdentity(items.value(i), out);
  }
}

int Compare(Jsonb a, Jsonb b) {
  // At the top level only, PostgreSQL sorts an empty array before everything else.
  const auto is_empty_array = [](Jsonb value) {
    return KindOf(value) == JsonKind::kArray && JsonItems(value).size() == 0;
  };
  const int order = Compare(is_empty_array(b), is_empty_array(a));
  return order != 0 ? order : CompareNested(a, b);
}

}  // namespace weir
