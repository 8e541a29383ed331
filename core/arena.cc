#include "core/arena.h"

#include <algorithm>

namespace weir {
namespace {

constexpr size_t kFirstBlockBytes = 1024;
constexpr size_t kLargestBlockBytes = size_t{1} << 20;

}  // namespace

void Arena::Grow(size_t bytes) {
  if (block_) full_blocks_.push_back(std::move(block_));
  capacity_ = std::max(bytes + 1, std::clamp(capacity_ * 4, kFirstBlockBytes, kLargestBlockBytes));
  block_ = std::make_unique_for_overwrite<char[]>(capacity_ + kPadding);
  used_ = 0;
}

void Arena::Reset() {
  full_blocks_.clear();
  retained_.clear();
  used_ = 0;
}

}  // namespace weir
