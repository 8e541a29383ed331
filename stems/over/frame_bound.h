// Where a frame of OVER starts or ends.
#pragma once

#include <cstdint>

namespace weir {

enum class FrameBoundKind : uint8_t {
  kUnboundedPreceding,
  kPreceding,
  kCurrentRow,
  kFollowing,
  kUnboundedFollowing
};

}  // namespace weir
