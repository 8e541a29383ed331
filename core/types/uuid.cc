#include "core/types/uuid.h"

#include <cstring>

#include "core/types/ascii.h"

namespace weir {
namespace {

// A table spares the branches, which random digits would mispredict.
constexpr auto kHexValues = [] {
  std::array<int8_t, 256> values{};
  for (size_t c = 0; c < values.size(); ++c) {
    values[c] = static_cast<int8_t>(HexValue(static_cast<char>(c)));
  }
  return values;
}();

}  // namespace

RowResult<Uuid> ParseUuid(Text text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  Uuid uuid;
  size_t at = 0;
  for (size_t i = 0; i < uuid.bytes.size(); ++i, at += 2) {
    if (i > 0 && i % 2 == 0 && at < text.size() && text[at] == '-') ++at;
    if (at + 2 > text.size()) return RowState::kInvalidText;
    const int8_t high = kHexValues[static_cast<uint8_t>(text[at])];
    const int8_t low = kHexValues[static_cast<uint8_t>(text[at + 1])];
    if ((high | low) < 0) return RowState::kInvalidText;
    uuid.bytes[i] = (high * 16) + low;
  }
  if (at != text.size()) return RowState::kInvalidText;
  return uuid;
}

void AppendText(Uuid value, std::string& out) {
  constexpr Text kDigits = "0123456789abcdef";
  std::array<char, 36> text;
  size_t at = 0;
  for (size_t i = 0; i < value.bytes.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text[at++] = '-';
    text[at++] = kDigits[value.bytes[i] / 16];
    text[at++] = kDigits[value.bytes[i] % 16];
  }
  out.append(text.data(), text.size());
}

int Compare(Uuid a, Uuid b) { return std::memcmp(a.bytes.data(), b.bytes.data(), a.bytes.size()); }

}  // namespace weir
