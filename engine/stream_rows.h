// Decodes a chunk into whole rows of a stream, generated and hidden columns included.
#pragma once

#include <cstdint>

#include "ingest/source.h"
#include "queries/plan.h"

namespace weir {

// The columns that the stream's sources decode: all but the hidden one.
Schema DecodedColumns(const StreamDefinition& stream);

// `clock` is the rows' arrival time. A record whose generated column fails, or is NULL where it may
// not be, is a reject.
void DecodeRows(const Chunk& chunk, const StreamDefinition& stream, int64_t clock,
                uint32_t batch_rows, RecordSink& sink);

}  // namespace weir
