#include "ingest/columns/field_matcher.h"

#include <algorithm>
#include <bit>

#include "ingest/bytes.h"

namespace weir {

FieldMatcher::FieldMatcher(std::span<const std::string> columns)
    : columns_(columns.begin(), columns.end()),
      shortcuts_(std::bit_ceil(16 * columns.size()), kNone) {
  for (uint32_t i = 0; i < columns.size(); ++i) {
    shortcuts_[ShortcutOf(columns[i])] = i;
    exact_.emplace(columns[i], i);
    lower_.emplace(ToLower(columns[i]), i);
  }
}

size_t FieldMatcher::ShortcutOf(std::string_view name) const {
  if (name.empty()) return 0;
  const auto byte = [name](size_t at) { return uint64_t{static_cast<uint8_t>(name[at])}; };
  const size_t last = name.size() - 1;
  const uint64_t sample = last ^ (byte(0) << 8) ^ (byte(last / 2) << 16) ^
                          (byte(last - (last > 0 ? 1 : 0)) << 24) ^ (byte(last) << 32);
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return ((sample * kGoldenRatio) >> 40) & (shortcuts_.size() - 1);
}

FieldMatcher::Match FieldMatcher::Find(std::string_view field) const {
  const uint32_t likely = shortcuts_[ShortcutOf(field)];
  if (likely != kNone && columns_[likely] == field) return {likely, true};
  const absl::string_view key(field.data(), field.size());
  if (const auto found = exact_.find(key); found != exact_.end()) return {found->second, true};
  const bool is_lower = std::ranges::none_of(
      field, [](unsigned char byte) { return (byte >= 'A' && byte <= 'Z') || byte > 0x7F; });
  const auto found = is_lower ? lower_.find(key) : lower_.find(ToLower(field));
  return found == lower_.end() ? Match() : Match{found->second};
}

void FieldMatcher::Assign(std::span<const std::string_view> fields,
                          std::vector<uint32_t>& sources) const {
  sources.assign(columns_.size(), kNone);
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const Match match = Find(fields[i]);
    if (match.column == kNone) continue;
    uint32_t& source = sources[match.column];
    if (match.is_exact || source == kNone || fields[source] != columns_[match.column]) source = i;
  }
}

}  // namespace weir
