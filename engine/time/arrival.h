// What the sequencer decides for one step. Nothing else of the outside world reaches a step, so a
// replay of the same arrivals gives the same results.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flux/closing.h"
#include "ingest/source.h"

namespace weir {

// A file, or a partition of a topic.
struct Partition {
  auto operator<=>(const Partition&) const = default;

  std::string stream;
  std::string name;  // Unique within the stream, and the same after a restart.
};

struct PartitionEvent {
  enum class Kind : uint8_t {
    kOpened,    // It holds the watermark back from now on, perhaps again.
    kStartsAt,  // Its first row, which is still to come, has `time`.
    kIdle,      // It does not hold the watermark back, until it has rows again.
    kEnded,
    kSilent,  // Of a stream that follows the clock: all of its partitions were empty at `time`.
  };

  Partition partition;
  Kind kind = Kind::kOpened;
  int64_t time = 0;
};

struct Arrival {
  int64_t clock = 0;                   // Microseconds since 1970. It never decreases.
  std::vector<PartitionEvent> events;  // They apply before the chunk.
  std::shared_ptr<const Chunk> chunk;  // Null if only time passes.
  Partition partition;                 // Of the chunk.
  bool last = false;                   // The input has ended, and every window closes.
  std::optional<Closing> closing;      // With `last`: only so many close in this step.
};

}  // namespace weir
