#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <utility>

#include "core/functions/families.h"
#include "core/functions/numbers/float_range.h"
#include "core/functions/type_lists.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

template <typename T>
RowResult<T> Sum(T a, T b) {
  if constexpr (std::integral<T>) {
    if (__builtin_add_overflow(a, b, &a)) return RowState::kOverflow;
    return a;
  } else if constexpr (std::floating_point<T>) {
    return InRange(a + b, std::isinf(a) || std::isinf(b));
  } else {
    return Add(a, b);
  }
}

template <typename T>
RowResult<T> Difference(T a, T b) {
  if constexpr (std::integral<T>) {
    if (__builtin_sub_overflow(a, b, &a)) return RowState::kOverflow;
    return a;
  } else if constexpr (std::floating_point<T>) {
    return Sum(a, -b);
  } else {
    return Subtract(a, b);
  }
}

template <typename T>
RowResult<T> Product(T a, T b) {
  if constexpr (std::integral<T>) {
    if (__builtin_mul_overflow(a, b, &a)) return RowState::kOverflow;
    return a;
  } else if constexpr (std::floating_point<T>) {
    return InRange(a * b, std::isinf(a) || std::isinf(b), a == 0 || b == 0);
  } else {
    return Multiply(a, b);
  }
}

template <typename T>
RowResult<T> Negative(T value) {
  if constexpr (std::integral<T>) {
    return Difference(T{0}, value);
  } else if constexpr (std::floating_point<T>) {
    return -value;
  } else {
    return Negate(value);
  }
}

template <typename T>
RowResult<T> Quotient(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0) return RowState::kDivisionByZero;
    return b == -1 ? Negative(a) : static_cast<T>(a / b);
  } else if constexpr (std::floating_point<T>) {
    if (b == 0) return std::isnan(a) ? RowResult<T>(a) : RowState::kDivisionByZero;
    return InRange(a / b, std::isinf(a), a == 0 || std::isinf(b));
  } else {
    return Divide(a, b);
  }
}

template <typename T>
RowResult<T> Modulo(T a, T b) {
  if constexpr (std::integral<T>) {
    if (b == 0) return RowState::kDivisionByZero;
    return static_cast<T>(b == -1 ? 0 : a % b);
  } else {
    return Remainder(a, b);
  }
}

template <typename T>
RowResult<T> Abs(T value) {
  if constexpr (std::integral<T>) {
    return value < 0 ? Negative(value) : value;
  } else if constexpr (std::floating_point<T>) {
    return std::abs(value);
  } else {
    return Signum(value) < 0 ? Negate(value) : value;
  }
}

template <typename T>
T Same(T value) {
  return value;
}

template <std::integral T>
RowResult<T> Gcd(T a, T b) {
  while (b != 0) a = std::exchange(b, *Modulo(a, b));
  return Abs(a);
}

template <std::integral T>
RowResult<T> Lcm(T a, T b) {
  if (a == 0 || b == 0) return T{0};
  const RowResult<T> divisor = Gcd(a, b);
  const RowResult<T> multiple = divisor ? Product<T>(a / *divisor, b) : divisor;
  return multiple ? Abs(*multiple) : multiple;
}

template <std::same_as<Numeric> T>
RowResult<T> Gcd(T a, T b) {
  if (!IsFinite(a) || !IsFinite(b)) return kNumericNan;
  const int scale = std::max(a.scale, b.scale);
  while (Signum(b) != 0) a = std::exchange(b, *Modulo(a, b));
  return Rescale(*Abs(a), scale);
}

template <std::same_as<Numeric> T>
RowResult<T> Lcm(T a, T b) {
  if (!IsFinite(a) || !IsFinite(b)) return kNumericNan;
  const int scale = std::max(a.scale, b.scale);
  const auto [smaller, larger] =
      std::minmax({*Abs(a), *Abs(b)}, [](T x, T y) { return Compare(x, y) < 0; });
  if (Signum(smaller) == 0) return Numeric::Of(0, scale);
  const RowResult<T> multiple = Multiply(*DivideWhole(smaller, *Gcd(a, b)), larger);
  return multiple ? Rescale(*multiple, scale) : multiple;
}

template <typename Operation, typename T>
T Bitwise(T a, T b) {
  return static_cast<T>(Operation()(a, b));
}

template <typename T>
T Complement(T value) {
  return static_cast<T>(~value);
}

// The count wraps at the width of the register, as it does for PostgreSQL.
template <bool kLeft, typename T>
T Shift(T value, int32_t count) {
  count &= sizeof(T) == sizeof(int64_t) ? 63 : 31;
  return static_cast<T>(kLeft ? value << count : value >> count);
}

template <typename T>
void AddArithmetic(Registry& registry) {
  registry.Add<Sum<T>>(
      {"+", "Addition. A result that its type cannot hold is an error.", "2 + 3", "5"});
  registry.Add<Difference<T>>({"-", "Subtraction.", "2.50 - 3", "-0.50"});
  registry.Add<Product<T>>({"*", "Multiplication.", "1.5 * 1.5", "2.25"});
  registry.Add<Quotient<T>>({"/", "Division. Integers are truncated toward zero.", "-7 / 2", "-3"});
  if constexpr (!std::floating_point<T>) {
    registry.Add<Modulo<T>>({"%", "Remainder, with the sign of the dividend.", "-7 % 2", "-1"});
    registry.Add<Modulo<T>>({"mod", "The same as `%`.", "mod(7.5, 2)", "1.5"});
  }
  registry.Add<Negative<T>>({"-", "Negation.", "-(2 + 3)", "-5"});
  registry.Add<Same<T>>({"+", "The number itself.", "+(2 - 3)", "-1"});
  registry.Add<Abs<T>>({"abs", "Absolute value.", "abs(-3)", "3"});
  registry.Add<Abs<T>>({"@", "The same as `abs`.", "@ -3", "3"});
}

template <typename T>
void AddBitOperators(Registry& registry) {
  registry.Add<Bitwise<std::bit_and<>, T>>({"&", "Bitwise AND.", "12 & 10", "8"});
  registry.Add<Bitwise<std::bit_or<>, T>>({"|", "Bitwise OR.", "12 | 10", "14"});
  registry.Add<Bitwise<std::bit_xor<>, T>>({"#", "Bitwise exclusive OR.", "12 # 10", "6"});
  registry.Add<Complement<T>>({"~", "Bitwise NOT.", "~ 1", "-2"});
  registry.Add<Shift<true, T>>({"<<", "Shifts bits left.", "1 << 4", "16"});
  registry.Add<Shift<false, T>>({">>", "Shifts bits right, keeping the sign.", "-8 >> 2", "-2"});
}

}  // namespace

void AddArithmeticFunctions(Registry& registry) {
  registry.BeginSection("Arithmetic");
  ForEach(Numbers{}, [&]<typename T>(T) { AddArithmetic<T>(registry); });
  registry.Add<DivideWhole>({"div", "The integer part of a quotient.", "div(9.5, 2)", "4"});
  ForEach(TypeList<int32_t, int64_t, Numeric>{}, [&]<typename T>(T) {
    registry.Add<Gcd<T>>({"gcd", "Greatest common divisor.", "gcd(12, 18)", "6"});
    registry.Add<Lcm<T>>({"lcm", "Least common multiple.", "lcm(4, 6)", "12"});
  });
  ForEach(Integers{}, [&]<typename T>(T) { AddBitOperators<T>(registry); });
}

}  // namespace weir
