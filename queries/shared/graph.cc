#include "queries/shared/graph.h"

#include <algorithm>

#include "queries/shared/spec_text.h"

namespace weir {

OperatorNode& Graph::FindOrAdd(std::string_view key, const Operation& operation, uint32_t stage,
                               absl::FunctionRef<void(OperatorNode&)> set_up) {
  std::optional<StationId> id = nodes_.Find(key);
  if (!id) {
    id = nodes_.Acquire(key, [&] {
      auto node = std::make_unique<OperatorNode>(
          StreamDefinition{.schema = operation.output, .traits = {operation.changes}}, settings_);
      node->kind = KindOf(operation.spec);
      node->grows_forever = GrowsForever(operation.spec, operation.input);
      node->output.depth = stage + 1;
      set_up(*node);
      if (node->expander) node->output.depth = stage;
      if (ComputesValues(operation.spec)) {
        node->output.plan.filters().SetFallibleColumns(
            [keys = operation.input.keys, member = node->member_column](uint32_t column) {
              return column >= keys && column != member;
            });
      }
      return node;
    });
    Station& station = nodes_[*id]->station;
    station.id = *id;
    station.stage = stage;
    station.keys = operation.input.keys;
    if (operation.clock) {
      station.clock = clocks_.Acquire(operation.clock);
      station.skips_late_rows = !clocks_.entries()[*station.clock].streams.empty();
    }
    if (station.op) ++nodes_at_stage_[stage];
  }
  unsettled_[*id];
  return *nodes_[*id];
}

Part Graph::AddPart(Stream& stream, QuerySlot slot, MemberId member) {
  if (stream.node != nullptr) stream.node->members.Retain(member);
  changed_.insert(&stream);
  return {&stream, slot, member};
}

void Graph::DropPart(const Part& part) {
  part.stream->plan.Drop(part.slot);
  changed_.insert(part.stream);
  if (part.stream->node != nullptr) Release(*part.stream->node, part.member);
}

void Graph::Release(OperatorNode& node, MemberId member) {
  const IntakeId intake = node.members[member].intake;
  if (!node.members.Release(member)) return;
  std::vector<IntakeId>& dropped = unsettled_[node.station.id];
  if (node.windows) node.windows->op().DropMember(member);
  if (node.monitors) node.monitors->op().DropMember(member);
  if (node.joins) {
    for (const Part& part : node.joins->DropMember(member, intake)) DropPart(part);
  }

  const Parts parts = node.intakes[intake].parts;
  if (!node.intakes.Release(intake)) return;
  dropped.push_back(intake);
  openings_.erase({node.station.id, intake});
  for (const Part& part : parts) DropPart(part);
  if (node.intakes.size() == 0) Drop(node);
}

void Graph::Drop(OperatorNode& node) {
  const Station& station = node.station;
  state_.Drop(station);
  if (station.clock) clocks_.Release(*station.clock);
  if (station.op && --nodes_at_stage_[station.stage] == 0) nodes_at_stage_.erase(station.stage);
  unsettled_.erase(station.id);
  Forget(node.output);
  nodes_.Release(station.id);
}

void Graph::Settle() {
  for (auto& [id, dropped] : std::exchange(unsettled_, {})) {
    OperatorNode& node = *nodes_[id];
    std::ranges::sort(dropped);
    dropped.erase(std::ranges::unique(dropped).begin(), dropped.end());
    if (node.windows) node.windows->op().Settle();
    if (node.monitors) node.monitors->op().Settle();
    state_.Update(node.station, dropped);
  }
}

Graph::Openings Graph::Advance() {
  ++epoch_;
  return std::exchange(openings_, {});
}

void Graph::SkipTo(Epoch epoch) {
  if (std::exchange(epoch_, epoch) != epoch) openings_.clear();
}

}  // namespace weir
