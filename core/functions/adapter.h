// Turns a C++ function of single values into a kernel and a signature.
//
// A parameter is one of the types in scalars.h, or one of the stand-ins below. The result is NULL,
// without a call, if an argument is NULL, unless that parameter is Nullable. An error in any
// argument is the result. A first parameter `Arena&` gives memory for the result. The function
// returns a value, or a RowResult if it can fail or be NULL.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "core/functions/function.h"

namespace weir {

// A value of the call's element type; `Array` is an array of them.
struct Element : Datum {};
// The same, but a NULL is passed too, and keeps its type.
struct ElementOrNull : Datum {};
// A value of any type.
struct Anything : Datum {};
// An array of exactly T.
template <typename T>
struct ArrayOf : Array {};
template <typename T>
using Nullable = std::optional<T>;

// The remaining arguments, NULL ones included. T is Text, Element, Anything and so on.
template <typename T>
class Variadic {
 public:
  Variadic(std::span<const Vector> vectors, uint32_t row) : vectors_(vectors), row_(row) {}
  size_t size() const { return vectors_.size(); }
  Datum operator[](size_t index) const { return vectors_[index].GetDatum(row_); }

 private:
  std::span<const Vector> vectors_;
  uint32_t row_;
};

namespace adapter {

constexpr RowState ErrorOnly(RowState state) { return IsError(state) ? state : RowState::kValue; }

// How a parameter or result of type T is described, read and written.
template <typename T>
struct Passing {
  static constexpr Slot kSlot =
      std::is_same_v<T, Array> ? Slot{Slot::Kind::kArray} : Slot{.type = kTypeIdOf<T>};
  using Stored = T;
  using Source = Vector;
  static Source Bind(std::span<const Vector> rest) { return rest[0]; }
  static RowState State(const Source& source, uint32_t row) { return source.state(row); }
  static T Read(const Source& source, uint32_t row) { return source.Get<T>(row); }
};

template <typename T, Slot::Kind kKind>
struct PassingDatum : Passing<Text> {
  static constexpr Slot kSlot{kKind};
  using Stored = Datum;
  static T Read(const Source& source, uint32_t row) { return {source.GetDatum(row)}; }
};
template <>
struct Passing<Element> : PassingDatum<Element, Slot::Kind::kElement> {};
template <>
struct Passing<ElementOrNull> : PassingDatum<ElementOrNull, Slot::Kind::kElement> {
  static RowState State(const Vector& source, uint32_t row) { return ErrorOnly(source.state(row)); }
};
template <>
struct Passing<Anything> : PassingDatum<Anything, Slot::Kind::kAny> {};

template <typename T>
struct Passing<ArrayOf<T>> : Passing<Array> {
  static constexpr Slot kSlot{.type = Type::ArrayOf(kTypeIdOf<T>)};
  static ArrayOf<T> Read(const Source& source, uint32_t row) { return {source.Get<Array>(row)}; }
};

template <typename T>
struct Passing<Nullable<T>> : Passing<T> {
  static RowState State(const Vector& source, uint32_t row) { return ErrorOnly(source.state(row)); }
  static Nullable<T> Read(const Vector& source, uint32_t row) {
    if (source.state(row) == RowState::kNull) return std::nullopt;
    return Passing<T>::Read(source, row);
  }
};

template <typename T>
struct Passing<Variadic<T>> {
  static constexpr Slot kSlot = Passing<T>::kSlot;
  using Source = std::span<const Vector>;
  static Source Bind(Source rest) { return rest; }
  static RowState State(Source source, uint32_t row) {
    RowState worst = RowState::kValue;
    for (const Vector& vector : source) worst = std::max(worst, ErrorOnly(vector.state(row)));
    return worst;
  }
  static Variadic<T> Read(Source source, uint32_t row) { return {source, row}; }
};

template <typename T>
inline constexpr bool kIsVariadic = false;
template <typename T>
inline constexpr bool kIsVariadic<Variadic<T>> = true;

template <typename T>
T Unwrap(RowResult<T>);
template <typename T>
T Unwrap(T);

template <auto kFunction, bool kTakesArena, typename Result, typename... Parameters>
struct Adapter {
  using Returned = decltype(Unwrap(std::declval<Result>()));

  template <size_t... kIndexes>
  static void Loop(std::span<const Vector> arguments, Vector result, [[maybe_unused]] Arena& arena,
                   std::index_sequence<kIndexes...>) {
    [[maybe_unused]] const std::tuple sources{
        Passing<Parameters>::Bind(arguments.subspan(kIndexes))...};
    const auto call = [&](auto... values) -> RowResult<Returned> {
      if constexpr (kTakesArena) {
        return kFunction(arena, values...);
      } else {
        return kFunction(values...);
      }
    };
    for (uint32_t row = 0; row < result.size(); ++row) {
      RowState state = RowState::kValue;
      ((state = std::max(state, Passing<Parameters>::State(std::get<kIndexes>(sources), row))),
       ...);
      if (state == RowState::kValue) {
        const auto value = call(Passing<Parameters>::Read(std::get<kIndexes>(sources), row)...);
        state = value.state();
        if (value) {
          result.Set(row, static_cast<const typename Passing<Returned>::Stored&>(*value));
          continue;
        }
      }
      result.SetState(row, state);
    }
  }

  static void Run(std::span<const Vector> arguments, Vector& result, Arena& arena) {
    Loop(arguments, result, arena, std::index_sequence_for<Parameters...>{});
  }

  // One more than there are parameters, since there may be none.
  static constexpr Slot kSlots[] = {Passing<Returned>::kSlot, Passing<Parameters>::kSlot...};
  static constexpr bool kVariadic = (kIsVariadic<Parameters> || ...);
};

template <auto kFunction, typename Result, typename... Parameters>
Adapter<kFunction, false, Result, std::remove_cvref_t<Parameters>...> Deduce(
    Result (*)(Parameters...));
template <auto kFunction, typename Result, typename... Parameters>
Adapter<kFunction, true, Result, std::remove_cvref_t<Parameters>...> Deduce(
    Result (*)(Arena&, Parameters...));

}  // namespace adapter

// A kernel with its result's slot and then its parameters'.
struct Adapted {
  Kernel kernel = nullptr;
  std::span<const Slot> slots;
  bool variadic = false;
};

template <auto kFunction>
constexpr Adapted Adapt() {
  using Adapter = decltype(adapter::Deduce<kFunction>(kFunction));
  return {&Adapter::Run, Adapter::kSlots, Adapter::kVariadic};
}

}  // namespace weir
