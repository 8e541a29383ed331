// The WITH clause of a stream.
#pragma once

#include "core/options.h"
#include "queries/plan.h"

namespace weir {

// Throws on an option that is unknown or does not suit the stream.
void CheckStreamOptions(const StreamDefinition& stream);

// Those of `options` that say how to decode, without their places, for use in another statement.
Options FormatOptionsOf(const Options& options);

}  // namespace weir
