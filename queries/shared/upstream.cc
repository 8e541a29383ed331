#include "queries/shared/upstream.h"

#include <absl/container/flat_hash_set.h>

namespace weir {
namespace {

using Visit = absl::FunctionRef<void(const Part&, bool)>;

const Parts* PartsFeeding(const Part& part, Reach reach) {
  if (const OperatorNode* node = part.stream->node)
    return &node->intakes[node->members[part.member].intake].parts;
  const Query* query = part.stream->query;
  return query != nullptr && reach == Reach::kThroughQueries ? &query->parts : nullptr;
}

// Until the walk has forked, it cannot come to anything twice.
void Walk(std::span<const Part> parts, Reach reach, bool forked,
          absl::flat_hash_set<const Parts*>& seen, Visit visit) {
  forked |= parts.size() > 1;
  for (const Part& part : parts) {
    const Parts* feeding = PartsFeeding(part, reach);
    const bool first = feeding != nullptr && (!forked || seen.insert(feeding).second);
    visit(part, first);
    if (first) Walk(*feeding, reach, forked, seen, visit);
  }
}

}  // namespace

void WalkUpstream(std::span<const Part> parts, Reach reach, Visit visit) {
  absl::flat_hash_set<const Parts*> seen;
  Walk(parts, reach, false, seen, visit);
}

bool Reads(std::span<const Part> parts, const Stream& stream, Reach reach) {
  bool found = false;
  WalkUpstream(parts, reach, [&](const Part& part, bool /*first*/) {
    const OperatorNode* node = part.stream->node;
    found |= part.stream == &stream || (node != nullptr && node->looked_up == &stream);
  });
  return found;
}

void ForEachIntake(std::span<const Part> parts,
                   absl::FunctionRef<void(OperatorNode&, IntakeId)> visit) {
  WalkUpstream(parts, Reach::kOwnPlan, [&](const Part& part, bool first) {
    if (first) visit(*part.stream->node, part.stream->node->members[part.member].intake);
  });
}

void ForEachSource(std::span<const Part> parts, absl::FunctionRef<void(Stream&)> visit) {
  WalkUpstream(parts, Reach::kThroughQueries, [&](const Part& part, bool /*first*/) {
    if (part.stream->is_declared()) visit(*part.stream);
  });
}

}  // namespace weir
