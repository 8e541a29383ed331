// Decodes a chunk into whole rows of a stream, generated columns included.
#pragma once

#include <cstdint>

#include "ingest/source.h"
#include "queries/plan.h"

namespace weir {

// A record whose generated column fails, or is NULL where it may not be, is a reject.
void DecodeRows(const Chunk& chunk, const StreamDefinition& stream, uint32_t batch_rows,
                RecordSink& sink);

}  // namespace weir
