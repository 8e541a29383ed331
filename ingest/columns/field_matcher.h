// Pairs a record's fields with columns: by their exact name, or else ignoring case.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

// Immutable, and shared between threads.
class FieldMatcher {
 public:
  static constexpr uint32_t kNone = ~0U;

  explicit FieldMatcher(std::span<const std::string> columns);

  struct Match {
    uint32_t column = kNone;
    bool is_exact = false;
  };
  Match Find(std::string_view field) const;

  // Sets, for each column, the position of the field that fills it or kNone. Among several, an
  // exact name wins, and then the last.
  void Assign(std::span<const std::string_view> fields, std::vector<uint32_t>& sources) const;

 private:
  using Index = absl::flat_hash_map<std::string, uint32_t>;

  size_t ShortcutOf(std::string_view name) const;

  std::vector<std::string> columns_;
  // Most names of columns, by a hash that costs next to nothing. Others hold kNone.
  std::vector<uint32_t> shortcuts_;
  Index exact_;
  Index lower_;
};

}  // namespace weir
