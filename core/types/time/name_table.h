// A fixed set of short ASCII names, looked up without regard to case and without allocating.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <string>

#include "core/types/scalars.h"

namespace weir {

template <typename T>
class NameTable {
 public:
  // The first value given for a name stays.
  void Add(Text name, T value) {
    entries_.try_emplace(absl::AsciiStrToLower({name.data(), name.size()}), std::move(value));
  }

  const T* Find(Text name) const {
    std::array<char, kMaxNameBytes> lower;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (name.size() > lower.size()) return nullptr;
    std::ranges::transform(name, lower.begin(), absl::ascii_tolower);
    const auto found = entries_.find(absl::string_view(lower.data(), name.size()));
    return found == entries_.end() ? nullptr : &found->second;
  }

 private:
  static constexpr size_t kMaxNameBytes = 64;

  absl::flat_hash_map<std::string, T> entries_;
};

}  // namespace weir
