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
  // The name is found fastest as it is spelled here.
  void Add(Text name, const T& value) {
    entries_.try_emplace(std::string(name), value);
    entries_.try_emplace(absl::AsciiStrToLower({name.data(), name.size()}), value);
  }

  const T* Find(Text name) const {
    if (name.size() > kMaxNameBytes) return nullptr;
    if (const T* value = FindExactly({name.data(), name.size()})) return value;
    std::array<char, kMaxNameBytes> lower{};
    std::ranges::transform(name, lower.begin(), absl::ascii_tolower);
    return FindExactly({lower.data(), name.size()});
  }

 private:
  static constexpr size_t kMaxNameBytes = 64;

  const T* FindExactly(absl::string_view name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }

  absl::flat_hash_map<std::string, T> entries_;
};

}  // namespace weir
