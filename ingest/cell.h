// One field of a record, found by a format but not yet read as a type.
#pragma once

#include <cstdint>
#include <string_view>

namespace weir {

class Cell {
 public:
  enum class Kind : uint32_t {
    kNull,
    kNotText,  // Invalid UTF-8, or has a NUL.
    kUntyped,  // From a format in which everything is text.
    kString,
    // These three are valid JSON.
    kNumber,
    kBool,
    kNested,
  };

  Cell() = default;
  // `text` is free of the format's quotes and escapes.
  Cell(Kind kind, std::string_view text)
      : data_(text.data()), size_(static_cast<uint32_t>(text.size())), kind_(kind) {}

  Kind kind() const { return kind_; }
  std::string_view text() const { return {data_, size_}; }
  bool is_json() const { return kind_ >= Kind::kNumber; }

 private:
  const char* data_ = "";
  uint32_t size_ = 0;
  Kind kind_ = Kind::kNull;
};

}  // namespace weir
