// A constant that owns its memory.
#pragma once

#include <memory>
#include <string>

#include "core/types/datum.h"
#include "core/types/type.h"

namespace weir {

class Value {
 public:
  Value() = default;  // An untyped NULL.
  // Copies the datum. A regular expression is shared instead.
  explicit Value(Datum datum);

  template <typename T>
  static Value Of(const T& value) {
    return Value(Datum::Of(value));
  }

  // Valid until this value is moved or destroyed.
  Datum datum() const { return null_ ? Datum::Null(type_) : Datum(type_, bytes_); }
  template <typename T>
  T As() const {
    return datum().As<T>();
  }
  bool is_null() const { return null_; }

 private:
  std::string bytes_;
  std::shared_ptr<const Regex> regex_;
  TypeId type_ = TypeId::kUnknown;
  bool null_ = true;
};

}  // namespace weir
