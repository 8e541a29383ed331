#include "engine/state_limit.h"

#include <algorithm>
#include <tuple>

#include "egress/current_results.h"
#include "queries/shared/upstream.h"

namespace weir {

std::vector<StateShare> MeasureState(const Dataflow& flow) {
  const auto& nodes = flow.catalog().graph().nodes();
  std::vector<std::vector<size_t>> bytes_by_intake(nodes.id_limit());
  nodes.ForEach([&](const std::unique_ptr<OperatorNode>& node) {
    std::vector<size_t>& bytes = bytes_by_intake[node->station.id];
    bytes.resize(node->intakes.id_limit());
    flow.shards().ForEachStem(node->station,
                              [&](uint32_t /*shard*/, const Stem& stem) { stem.Measure(bytes); });
  });

  std::vector<StateShare> shares;
  flow.catalog().ForEachQuery([&](Query& query) {
    size_t bytes = flow.held() != nullptr ? flow.held()->BytesOf(query.name) : 0;
    ForEachIntake(query.parts, [&](OperatorNode& node, IntakeId intake) {
      bytes += bytes_by_intake[node.station.id][intake] / node.intakes[intake].queries;
    });
    if (bytes > 0) shares.push_back({&query, bytes});
  });
  std::ranges::sort(shares, [](const StateShare& a, const StateShare& b) {
    return std::tie(b.bytes, a.query->name) < std::tie(a.bytes, b.query->name);
  });
  return shares;
}

}  // namespace weir
