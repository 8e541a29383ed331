// A partition as the sequencer sees it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "engine/time/arrival.h"
#include "ingest/source.h"
#include "queries/plan.h"

namespace weir {

struct OpenPartition {
  Partition partition;
  // Neither may be used once it has ended.
  const StreamDefinition* stream = nullptr;
  Source* source = nullptr;
  PartitionId id = 0;

  bool begun = false;
  bool ended = false;
  bool idle = false;
  std::optional<int64_t> first_time;   // If it has been looked up in advance.
  std::optional<int64_t> empty_since;  // By the clock.
};

// An attempt to read. With no chunk, `from` is null or the partition that is worth waiting for.
struct Reading {
  std::shared_ptr<OpenPartition> from;
  std::shared_ptr<const Chunk> chunk;
};

}  // namespace weir
