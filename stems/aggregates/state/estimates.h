// Quick conversions for Accumulators::Estimate, which need not round correctly.
#pragma once

#include <cstdint>
#include <limits>

#include "core/types/numeric.h"

namespace weir {

inline constexpr double kNoEstimate = std::numeric_limits<double>::quiet_NaN();

inline bool FitsInt64(__int128 value) { return value == static_cast<int64_t>(value); }

inline double RoughDouble(__int128 value) {
  return FitsInt64(value) ? static_cast<double>(static_cast<int64_t>(value))
                          : static_cast<double>(value);
}

inline double RoughDouble(Numeric value) {
  if (!IsFinite(value) || value.scale > kNumericDigits) return ToDouble(value);
  return RoughDouble(value.digits()) / RoughDouble(kPowersOfTen[value.scale]);
}

}  // namespace weir
