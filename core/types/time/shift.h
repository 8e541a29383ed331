// Adds an interval to a time, in UTC.
#pragma once

#include <cstdint>

#include "core/types/scalars.h"

namespace weir {

// `micros` + `sign` * `by`, for a finite time and a sign of 1 or -1. The result may be out of
// range. Months go first, and stop at the end of a month that is too short.
__int128 ShiftMicros(int64_t micros, Interval by, int64_t sign);

}  // namespace weir
