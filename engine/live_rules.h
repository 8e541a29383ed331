// What a query may ask of a stream that never ends.
#pragma once

#include <optional>
#include <span>

#include "engine/feeds.h"
#include "queries/shared/catalog.h"

namespace weir {

// A refusal, if these parts of a query would wait for ever on a live stream.
std::optional<Error> RefuseEndlessWait(std::span<const Part> parts, const Graph& graph,
                                       const Feeds& feeds);

// Whether they keep something of every key that a live stream brings.
bool HasUnboundedState(std::span<const Part> parts, const Feeds& feeds);

}  // namespace weir
