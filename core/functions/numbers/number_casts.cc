#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>

#include "core/functions/families.h"
#include "core/functions/numbers/float_range.h"
#include "core/functions/type_lists.h"
#include "core/types/number.h"
#include "core/types/numeric.h"

namespace weir {
namespace {

template <std::integral To, typename From>
RowResult<To> Convert(From value) {
  constexpr To kLeast = std::numeric_limits<To>::min();
  if constexpr (std::integral<From>) {
    if (value < kLeast || value > std::numeric_limits<To>::max()) return RowState::kOverflow;
    return static_cast<To>(value);
  } else if constexpr (std::floating_point<From>) {
    // Ties go to the even integer. The least integer is exact as a float, unlike the greatest.
    const From whole = std::rint(value);
    if (whole >= From{kLeast} && whole < -From{kLeast}) return static_cast<To>(whole);
    return RowState::kOverflow;
  } else {
    if (!IsFinite(value)) return RowState::kOverflow;
    return Convert<To>(Rescale(value, 0)->digits());
  }
}

template <std::floating_point To, typename From>
RowResult<To> Convert(From value) {
  if constexpr (std::integral<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::floating_point<From>) {
    return InRange(static_cast<To>(value), std::isinf(value), value == 0);
  } else if constexpr (std::is_same_v<To, double>) {
    return InRange(ToDouble(value), true, Signum(value) == 0);
  } else {
    std::string text;  // Going by way of a double would round twice.
    AppendText(value, text);
    return ParseFloat32(text);
  }
}

template <std::same_as<Numeric> To, typename From>
RowResult<To> Convert(From value) {
  if constexpr (std::integral<From>) {
    return Numeric::Of(value);
  } else {
    if (std::isnan(value)) return kNumericNan;
    // Only the digits that the type always keeps, so that 0.1 + 0.2 becomes 0.3.
    std::array<char, 32> text;
    const char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general,
                                    std::numeric_limits<From>::digits10)
                          .ptr;
    return ParseNumeric(Text(text.data(), end));
  }
}

template <typename From, typename To>
RowResult<To> CastNumber(From value) {
  return Convert<To>(value);
}

bool IntegerToBool(int32_t value) { return value != 0; }
int32_t BoolToInteger(bool value) { return value ? 1 : 0; }
Text BoolToText(bool value) { return value ? "true" : "false"; }

}  // namespace

void AddNumberCasts(Registry& registry) {
  ForEach(Numbers{}, [&]<typename From>(From) {
    ForEach(Numbers{}, [&]<typename To>(To) {
      if constexpr (!std::is_same_v<From, To>) {
        // TypeId lists the numbers in the order in which they widen.
        registry.AddCast<CastNumber<From, To>>(
            kTypeIdOf<From> < kTypeIdOf<To> ? CastContext::kImplicit : CastContext::kAssignment);
      }
    });
  });
  registry.AddCast<IntegerToBool>(CastContext::kExplicit);
  registry.AddCast<BoolToInteger>(CastContext::kExplicit);
  registry.AddCast<BoolToText>(CastContext::kAssignment);
}

}  // namespace weir
