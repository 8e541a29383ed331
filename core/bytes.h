// Writes and reads the plain values that saved state is made of, in the machine's byte order.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

namespace weir {

template <typename T>
concept PlainValue = std::is_arithmetic_v<T> || std::is_enum_v<T> ||
                     (std::has_unique_object_representations_v<T> &&
                      !std::is_convertible_v<T, std::string_view> && !std::is_pointer_v<T>);

class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  template <PlainValue T>
  void Write(const T& value) {
    out_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  // With their length, which is under 4 GB.
  void WriteBytes(std::string_view bytes) {
    Write(static_cast<uint32_t>(bytes.size()));
    out_ += bytes;
  }

 private:
  std::string& out_;
};

// Throws an Error on reading past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <PlainValue T>
  T Read() {
    T value;
    std::memcpy(static_cast<void*>(&value), Take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view ReadBytes() { return Take(Read<uint32_t>()); }
  std::string_view Take(size_t size) {
    if (size > rest_.size()) ThrowTruncated();
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  bool empty() const { return rest_.empty(); }

 private:
  [[noreturn]] static void ThrowTruncated();

  std::string_view rest_;
};

}  // namespace weir
