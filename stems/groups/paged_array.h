// An array that grows by adding pages, so that a large one is never copied and has little spare
// room.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace weir {

template <typename T>
class PagedArray {
 public:
  T& operator[](uint32_t index) { return pages_[index / kPage][index % kPage]; }
  const T& operator[](uint32_t index) const { return pages_[index / kPage][index % kPage]; }
  size_t size() const { return size_; }
  size_t bytes() const { return (capacity_ * sizeof(T)) + (pages_.capacity() * sizeof(Page)); }

  // New elements are T{}.
  void Resize(size_t size) {
    for (; size_ > size; --size_) std::exchange((*this)[size_ - 1], T{});
    if (size > capacity_) Reserve(size);
    size_ = size;
  }
  // Element kept[i] becomes element i. All others go, and so does spare memory.
  void KeepOnly(std::span<const uint32_t> kept) {
    PagedArray compact;
    compact.Resize(kept.size());
    for (size_t i = 0; i < kept.size(); ++i) compact[i] = std::move((*this)[kept[i]]);
    *this = std::move(compact);
  }

 private:
  using Page = std::unique_ptr<T[]>;
  static constexpr size_t kPage = 4096;

  // The first page starts small, and doubles until it is whole.
  void Reserve(size_t size) {
    if (capacity_ < kPage) {
      capacity_ = std::min(std::bit_ceil(size), kPage);
      Page first = std::make_unique<T[]>(capacity_);
      for (size_t i = 0; i < size_; ++i) first[i] = std::move((*this)[i]);
      pages_.resize(1);
      pages_[0] = std::move(first);
    }
    for (; capacity_ < size; capacity_ += kPage) pages_.push_back(std::make_unique<T[]>(kPage));
  }

  std::vector<Page> pages_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace weir
