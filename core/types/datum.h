// One value of any type, for code that need not be fast for each type on its own.
#pragma once

#include <cstring>
#include <string_view>

#include "core/arena.h"
#include "core/types/scalars.h"

namespace weir {

// A view: it lives as long as the vector, array or Value that it came from.
class Datum {
 public:
  Datum() = default;
  // `bytes` are the contents of a variable-length value, or else the object itself.
  Datum(TypeId type, std::string_view bytes) : bytes_(bytes), type_(type), null_(false) {}

  static Datum Null(TypeId type) {
    Datum datum;
    datum.type_ = type;
    return datum;
  }
  // Views `value`, which must outlive the result if it has a fixed length.
  template <typename T>
  static Datum Of(const T& value) {
    if constexpr (std::is_same_v<T, Text>) {
      return {TypeId::kText, value};
    } else if constexpr (VariableLength<T>) {
      return {kTypeIdOf<T>, value.bytes};
    } else {
      return {kTypeIdOf<T>, {reinterpret_cast<const char*>(&value), WidthOf(kTypeIdOf<T>)}};
    }
  }

  template <typename T>
  T As() const {
    if constexpr (VariableLength<T>) {
      return T{bytes_};
    } else {
      T value;
      std::memcpy(static_cast<void*>(&value), bytes_.data(), WidthOf(kTypeIdOf<T>));
      return value;
    }
  }
  // Calls `visit` with the value, which must not be NULL, as its own C++ type.
  template <typename Visitor>
  decltype(auto) Visit(Visitor&& visit) const {
    return VisitType(type_, [&]<typename T>(T) { return visit(As<T>()); });
  }
  Datum CopyTo(Arena& arena) const { return null_ ? *this : Datum(type_, arena.Copy(bytes_)); }

  TypeId type() const { return type_; }
  bool is_null() const { return null_; }
  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  TypeId type_ = TypeId::kUnknown;
  bool null_ = true;
};

}  // namespace weir
