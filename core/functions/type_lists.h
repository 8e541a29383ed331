// Adds one overload for each of several types:
//   ForEach(Integers{}, [&]<typename T>(T) { registry.Add<Abs<T>>(doc); });
#pragma once

#include <cstdint>

#include "core/types/scalars.h"

namespace weir {

template <typename... Types>
struct TypeList {};

using Integers = TypeList<int16_t, int32_t, int64_t>;
using Timestamps = TypeList<Timestamp, TimestampTz>;
using Numbers = TypeList<int16_t, int32_t, int64_t, Numeric, float, double>;

template <typename... Types, typename Visitor>
void ForEach(TypeList<Types...> /*list*/, Visitor visit) {
  (visit(Types{}), ...);
}

}  // namespace weir
