#include "ingest/columns/field_matcher.h"

#include <algorithm>

#include "ingest/bytes.h"

namespace weir {

FieldMatcher::FieldMatcher(std::span<const std::string> columns)
    : columns_(columns.begin(), columns.end()) {
  for (uint32_t i = 0; i < columns.size(); ++i) {
    exact_.emplace(columns[i], i);
    lower_.emplace(ToLower(columns[i]), i);
  }
}

FieldMatcher::Match FieldMatcher::Find(std::string_view field) const {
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
