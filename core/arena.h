// Memory for the values of one batch: taken by bumping a pointer, and freed all at once.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weir {

// Not thread-safe. What it hands out never moves, even when the arena does.
class Arena {
 public:
  // This many bytes past the end of any allocation may be read, for the sake of wide loads.
  static constexpr size_t kPadding = 64;

  // Uninitialised, and never null.
  template <typename T>
  T* Allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const size_t bytes = count * sizeof(T);
    used_ = (used_ + alignof(T) - 1) & ~(alignof(T) - 1);
    if (used_ + bytes >= capacity_) Grow(bytes);
    void* memory = block_.get() + used_;
    used_ += bytes;
    return static_cast<T*>(memory);
  }
  void* AllocateAligned(size_t bytes) {
    return Allocate<std::max_align_t>((bytes + sizeof(std::max_align_t) - 1) /
                                      sizeof(std::max_align_t));
  }

  std::string_view Copy(std::string_view text) {
    char* copy = Allocate<char>(text.size());
    text.copy(copy, text.size());
    return {copy, text.size()};
  }

  // Keeps an object that values point into alive until the next Reset.
  void Retain(std::shared_ptr<const void> owner) { retained_.push_back(std::move(owner)); }

  // Frees everything, but keeps one block for the next batch.
  void Reset();

 private:
  static constexpr size_t kAlignment = alignof(std::max_align_t);

  void Grow(size_t bytes);

  std::unique_ptr<char[]> block_;
  size_t capacity_ = 0;
  size_t used_ = 0;
  std::vector<std::unique_ptr<char[]>> full_blocks_;
  std::vector<std::shared_ptr<const void>> retained_;
};

}  // namespace weir
