// Errors that touch one row. They travel as values beside the data, so that one query's failure
// never reaches another and the order of evaluation never shows.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace weir {

// Whether a row has a value. Ordered so that the state of a strict function's result is the
// greatest of its arguments' states: an error outranks NULL, which outranks a value.
enum class RowState : uint8_t {
  kValue,
  kNull,

  kDivisionByZero,
  kOverflow,
  kInvalidLogarithm,
  kInvalidPower,
  kInvalidText,
  kInvalidArgument,
  kValueTooLarge,

  kStringTooLong,
  kNegativeLength,
  kInvalidEscape,
  kInvalidRegex,

  kInvalidDatetime,
  kAmbiguousDateOrder,
  kDatetimeOverflow,
  kUnknownZone,
  kUnknownUnit,
  kInvalidTimeFormat,

  kInvalidJson,
  kJsonTooDeep,
  kWrongJsonType,
  kNullArgument,
};

constexpr bool IsError(RowState state) { return state > RowState::kNull; }

struct RowErrorText {
  std::string_view code;  // SQLSTATE
  std::string_view message;
};
RowErrorText Describe(RowState error);

// A value, NULL (from std::nullopt) or an error.
template <typename T>
class [[nodiscard]] RowResult {
 public:
  using ValueType = T;

  // NOLINTBEGIN(google-explicit-constructor): a function returns any of the three as it is.
  RowResult(T value) : value_(value) {}
  RowResult(std::nullopt_t) : state_(RowState::kNull) {}
  RowResult(RowState state) : state_(state) {}
  // NOLINTEND(google-explicit-constructor)

  explicit operator bool() const { return state_ == RowState::kValue; }
  RowState state() const { return state_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  T value_{};
  RowState state_ = RowState::kValue;
};

}  // namespace weir
