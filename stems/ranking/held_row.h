// One packed row that owns its bytes, which never move.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace weir {

class HeldRow {
 public:
  HeldRow() = default;
  explicit HeldRow(std::string_view row)
      : bytes_(std::make_unique_for_overwrite<char[]>(row.size())), size_(row.size()) {
    row.copy(bytes_.get(), size_);
  }

  // False if it was made without a row, or has been moved from.
  explicit operator bool() const { return bytes_ != nullptr; }
  std::string_view view() const { return {bytes_.get(), size_}; }
  size_t bytes() const { return bytes_ ? size_ : 0; }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t size_ = 0;
};

}  // namespace weir
