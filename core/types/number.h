// Booleans, integers and floats as text, and their order.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// PostgreSQL's input functions, which allow white space around the value. They fail with
// kInvalidText or kOverflow.
RowResult<bool> ParseBool(Text text);
RowResult<int16_t> ParseInt16(Text text);
RowResult<int32_t> ParseInt32(Text text);
RowResult<int64_t> ParseInt64(Text text);
RowResult<float> ParseFloat32(Text text);
RowResult<double> ParseFloat64(Text text);

// A boolean is t or f. A float has the fewest digits that read back as the same value.
void AppendText(bool value, std::string& out);
void AppendText(int16_t value, std::string& out);
void AppendText(int32_t value, std::string& out);
void AppendText(int64_t value, std::string& out);
void AppendText(float value, std::string& out);
void AppendText(double value, std::string& out);

template <std::integral T>
constexpr int Compare(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// NaN equals itself and follows every other value. The two zeros are equal.
template <std::floating_point T>
int Compare(T a, T b) {
  if (std::isunordered(a, b)) return Compare(std::isnan(a), std::isnan(b));
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace weir
