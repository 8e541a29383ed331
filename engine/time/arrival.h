// What the sequencer decides for one step. Nothing else of the outside world reaches a step, so a
// replay of the same arrivals gives the same results.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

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
    kOpened,  // It holds the watermark back from now on.
    kIdle,    // It does not, until it has rows again.
    kEnded,
  };

  Partition partition;
  Kind kind = Kind::kOpened;
};

struct Arrival {
  int64_t clock = 0;                   // Microseconds since 1970. It never decreases.
  std::vector<PartitionEvent> events;  // They apply before the chunk.
  std::shared_ptr<const Chunk> chunk;  // Null if only time passes.
  Partition partition;                 // Of the chunk.
  bool last = false;                   // The input has ended, and every window closes.
};

}  // namespace weir
