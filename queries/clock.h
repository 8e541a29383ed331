// Says how far a time column has come: no later row has an earlier value in it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "stems/windows/window.h"

namespace weir {

struct Clock;
struct StreamDefinition;
using ClockPtr = std::shared_ptr<const Clock>;

struct Clock {
  enum class Kind : uint8_t {
    kStream,   // The watermark of `stream`.
    kArrival,  // The clock of the step.
    // The bounds of the first `window` that is still open by its one input.
    kWindowStart,
    kWindowEnd,
    kPast,    // Just after its one input, as the end of a session is.
    kBehind,  // Its one input, less `micros`, as the time of a joined row is.
    kLeast,   // The least of its inputs.
    kEnd,     // Stands still until the input ends.
  };

  Kind kind = Kind::kEnd;
  const StreamDefinition* stream = nullptr;
  std::optional<Window> window;
  std::vector<ClockPtr> inputs;
  int64_t micros = 0;
};

}  // namespace weir
