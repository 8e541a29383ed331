// Walks from a query back towards the streams that its rows come from.
#pragma once

#include <absl/functional/function_ref.h>

#include <span>

#include "queries/shared/node.h"

namespace weir {

enum class Reach : uint8_t { kOwnPlan, kThroughQueries };

// Visits `parts` and all that feed them. `first` says whether this is the first part to lead to its
// intake or query, whose own parts are then visited next.
void WalkUpstream(std::span<const Part> parts, Reach reach,
                  absl::FunctionRef<void(const Part&, bool first)> visit);

bool Reads(std::span<const Part> parts, const Stream& stream, Reach reach);
// Each intake of the query's own plan, once.
void ForEachIntake(std::span<const Part> parts,
                   absl::FunctionRef<void(OperatorNode&, IntakeId)> visit);
// The declared streams that the rows come from, some more than once.
void ForEachSource(std::span<const Part> parts, absl::FunctionRef<void(Stream&)> visit);

}  // namespace weir
