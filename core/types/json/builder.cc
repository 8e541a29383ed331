#include "core/types/json/builder.h"

#include <algorithm>
#include <limits>
#include <span>
#include <string>

#include "core/types/scanner.h"

namespace weir {
namespace {

Text TakeDigits(Scanner& in) {
  return in.TakeWhile([](char c) { return c >= '0' && c <= '9'; });
}

// Moves the point, keeping as many digits after it as were significant before.
std::string WriteOut(bool negative, Text whole, Text fraction, int64_t exponent) {
  std::string digits = std::string(whole).append(fraction);
  const int64_t scale = std::ssize(fraction) - exponent;
  if (scale <= 0) {
    digits.append(-scale, '0');
  } else {
    digits.insert(0, std::max<int64_t>(0, scale + 1 - std::ssize(digits)), '0');
    digits.insert(digits.size() - scale, 1, '.');
  }
  const size_t units = std::min(digits.find('.'), digits.size()) - 1;
  digits.erase(0, std::min(digits.find_first_not_of('0'), units));
  if (negative && digits.find_first_not_of("0.") != std::string::npos) digits.insert(0, 1, '-');
  return digits;
}

}  // namespace

JsonbBuilder& JsonbBuilder::ForThisThread() {
  thread_local JsonbBuilder builder;
  builder.Clear();
  return builder;
}

RowState JsonbBuilder::AddNumber(Text text) {
  Scanner in(text);
  const bool negative = in.Take('-');
  const Text whole = TakeDigits(in);
  if (whole.empty() || (whole.size() > 1 && whole[0] == '0')) return RowState::kInvalidJson;
  Text fraction;
  if (in.Take('.')) {
    fraction = TakeDigits(in);
    if (fraction.empty()) return RowState::kInvalidJson;
  }
  // All but an exponent and a negative zero are printed as they are written.
  if (in.done() && !(negative && whole == "0" && fraction.find_first_not_of('0') == Text::npos)) {
    AddScalar(JsonKind::kNumber, text);
    return RowState::kValue;
  }
  int64_t exponent = 0;
  if (in.Take('e') || in.Take('E')) {
    const int sign = in.TakeSign();
    if (!in.AtDigit()) return RowState::kInvalidJson;
    exponent = sign * in.TakeNumber().value;
  }
  if (!in.done()) return RowState::kInvalidJson;
  if (std::abs(exponent) > kMaxJsonExponent) return RowState::kOverflow;
  AddScalar(JsonKind::kNumber, WriteOut(negative, whole, fraction, exponent));
  return too_large_ ? RowState::kValueTooLarge : RowState::kValue;
}

void JsonbBuilder::Add(Jsonb value) {
  AddScalar(KindOf(value), value.bytes.substr(1));
  NoteDepth(DepthOf(value));
}

void JsonbBuilder::Begin(JsonKind kind) {
  const size_t start = size_;
  AddScalar(kind, "");
  Container& container = open_.emplace_back();
  container.start = start;
  container.first_item = items_.size();
}

void JsonbBuilder::NoteDepth(size_t depth) {
  too_deep_ |= depth > kMaxJsonDepth;
  if (!open_.empty()) open_.back().item_depth = std::max(open_.back().item_depth, depth);
}

void JsonbBuilder::SortMembers(size_t first_item) {
  const auto key = [this](const Item& item) {
    return Text(buffer_.data() + item.key, item.start - item.key);
  };
  const auto first = items_.begin() + static_cast<ptrdiff_t>(first_item);
  std::sort(first, items_.end(), [&](const Item& a, const Item& b) {
    const int order = CompareKeys(key(a), key(b));
    return order != 0 ? order < 0 : a.start > b.start;
  });
  const auto same_key = [&](const Item& a, const Item& b) { return key(a) == key(b); };
  items_.erase(std::unique(first, items_.end(), same_key), items_.end());
}

template <typename Offset>
void JsonbBuilder::PutTable(const Container& container, bool is_object) {
  const std::span<const Item> items = std::span(items_).subspan(container.first_item);
  const size_t items_end = size_;
  const size_t offsets = is_object ? 3 * items.size() : items.size() + 1;
  char* out = Extend(((offsets + 1) * sizeof(Offset)) + 2);
  const auto put = [&out](Offset value) {
    std::memcpy(out, &value, sizeof value);
    out += sizeof value;
  };
  for (const Item& item : items) {
    if (is_object) put(item.key - container.start);
    put(item.start - container.start);
    if (is_object) put(item.end - container.start);
  }
  if (!is_object) put(items_end - container.start);
  put(items.size());
  static_assert(kMaxJsonDepth - 1 <= std::numeric_limits<uint8_t>::max());
  out[0] = sizeof(Offset);
  out[1] = static_cast<char>(container.item_depth);
}

void JsonbBuilder::End() {
  const Container container = open_.back();
  open_.pop_back();
  const bool is_object = static_cast<JsonKind>(buffer_[container.start]) == JsonKind::kObject;
  if (is_object) SortMembers(container.first_item);
  const size_t bytes = size_ - container.start;
  if (bytes <= std::numeric_limits<uint8_t>::max()) {
    PutTable<uint8_t>(container, is_object);
  } else if (bytes <= std::numeric_limits<uint16_t>::max()) {
    PutTable<uint16_t>(container, is_object);
  } else {
    PutTable<uint32_t>(container, is_object);
  }
  items_.resize(container.first_item);
  items_.back().end = size_;
  NoteDepth(container.item_depth + 1);
}

RowResult<Jsonb> JsonbBuilder::Finish(Arena& arena, size_t max_bytes) {
  RowResult<Jsonb> result = RowState::kValueTooLarge;
  if (too_deep_) {
    result = RowState::kJsonTooDeep;
  } else if (!too_large_ && size_ <= max_bytes) {
    result = Jsonb{arena.Copy({buffer_.data(), size_})};
  }
  Clear();
  return result;
}

void JsonbBuilder::Clear() {
  size_ = 0;
  items_.clear();
  open_.clear();
  too_deep_ = too_large_ = false;
}

}  // namespace weir
