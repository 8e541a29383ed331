#include "engine/live_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "queries/shared/upstream.h"

namespace weir {
namespace {

// Whether rows of a live stream get here without passing through an operator that takes them back
// as they age.
bool GrowsWithLiveInput(std::span<const Part> parts, const Feeds& feeds) {
  bool live = false;
  ForEachSource(parts, [&](Stream& source) { live |= feeds.IsLive(source); });
  bool expires = false;
  WalkUpstream(parts, Reach::kThroughQueries, [&](const Part& part, bool /*first*/) {
    const OperatorNode* node = part.stream->node;
    expires |= node != nullptr && node->station.clock && part.stream->definition.traits.changes;
  });
  return live && !expires;
}

}  // namespace

std::optional<Error> RefuseEndlessWait(std::span<const Part> parts, const Graph& graph,
                                       const Feeds& feeds) {
  std::optional<Error> refusal;
  ForEachIntake(parts, [&](OperatorNode& node, IntakeId intake) {
    if (!node.station.clock) return;
    const Clocks::Entry& clock = graph.clocks().entries()[*node.station.clock];
    ForEachSource(node.intakes[intake].parts, [&](Stream& source) {
      const StreamDefinition& stream = source.definition;
      const bool lacks_lateness =
          std::ranges::count(clock.streams, &stream) > 0 && !HasWatermark(stream);
      if (refusal || !(clock.awaits_end || lacks_lateness) || !feeds.IsLive(source)) return;
      if (clock.awaits_end) {
        refusal = Error(sqlstate::kNotSupported,
                        fmt::format("it would wait for the end of stream \"{}\", which is live",
                                    stream.name))
                      .Hint(
                          "on a live stream, windows and ORDER BY go by the column that the "
                          "stream's event_time names, or by _time if it has none");
      } else {
        refusal =
            Error(sqlstate::kNotSupported, fmt::format("it waits on the event time of stream "
                                                       "\"{}\", which is live and has no lateness",
                                                       stream.name))
                .Hint(
                    "say how far out of order rows may be, as in CREATE STREAM ... WITH "
                    "(lateness = '5 seconds')");
      }
    });
  });
  return refusal;
}

bool HasUnboundedState(std::span<const Part> parts, const Feeds& feeds) {
  bool unbounded = false;
  ForEachIntake(parts, [&](OperatorNode& node, IntakeId intake) {
    unbounded |= node.grows_forever && GrowsWithLiveInput(node.intakes[intake].parts, feeds);
  });
  return unbounded;
}

}  // namespace weir
