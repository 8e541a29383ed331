// A step visits thousands of groups once each, and so would mostly wait for memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace weir::monitors {

// The first few cache lines.
template <typename T>
[[gnu::always_inline]] inline void PrefetchStart(std::span<T> items) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kMostBytes = 8 * kLineBytes;
  const auto bytes = std::as_bytes(items).first(std::min(items.size_bytes(), kMostBytes));
  if (bytes.empty()) return;
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) __builtin_prefetch(&bytes[at]);
  __builtin_prefetch(&bytes.back());
}

template <typename T>
[[gnu::always_inline]] inline void PrefetchObject(const T& object) {
  PrefetchStart(std::span(&object, 1));
}

}  // namespace weir::monitors
