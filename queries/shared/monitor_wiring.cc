// The part of Wiring that gives RunningGroups to a MonitorOperator. It does so where HAVING has a
// guard; but a replacement, whatever its HAVING, goes where the state that it takes over is.

#include "core/types/interval.h"
#include "queries/shared/identity.h"
#include "queries/shared/monitor_plan.h"
#include "queries/shared/spec_text.h"
#include "queries/shared/wiring.h"

namespace weir {
namespace {

void SetUp(OperatorNode& node, const MonitorPlan& plan, const Schema& output) {
  const OperatorInput& input = plan.operation.input;
  std::unique_ptr<MonitorOperator> op = MonitorOperator::Make(input, plan.expiry != nullptr);
  node.monitors = std::make_unique<OperatorPool<MonitorOperator>>(*op, input.types.size());
  node.station.op = std::move(op);
  node.output.definition.schema = output;
  node.PutMemberAfter(input.keys);
  if (plan.expiry == nullptr) return;
  node.kind = "Groups of recent rows";
  node.grows_forever = false;
}

// Adds the columns and aggregates that the plan needs to the node. The intake is left out.
MonitorMember MemberFor(const MonitorPlan& plan, const Schema& output, OperatorNode& node) {
  OperatorPool<MonitorOperator>& pool = *node.monitors;
  MonitorMember member = {.needs = plan.Needs()};
  for (AggregateCall call : std::get<RunningGroups>(plan.operation.spec).aggregates) {
    ForEachColumn(call, [&](uint32_t& column) { column = pool.AddColumn(plan.columns[column]); });
    const Column& result = output[plan.operation.input.keys + member.aggregates.size()];
    member.aggregates.push_back(pool.AddAggregate(call, result, node.output));
  }
  if (plan.expiry != nullptr)
    member.age = {static_cast<int64_t>(TotalMicros(plan.expiry->age)), plan.expiry->inclusive};
  if (plan.lifted) {
    member.range = plan.lifted->range;
    member.range->column = pool.AddColumn(plan.lifted->column);
  }
  return member;
}

}  // namespace

bool Wiring::ReadMonitors(const Operation& operation, Input& reader) {
  if (!std::holds_alternative<RunningGroups>(operation.spec)) return false;
  const uint32_t keys = operation.input.keys;
  MonitorMember::Demand demand = DemandOf(*reader.filter, reader.outputs, keys);
  if (!demand.guard && earlier_starts_.empty()) return false;
  const std::optional<MonitorPlan> plan = MonitorPlan::Of(operation);
  if (!plan) return false;

  Request request = {plan->operation, ResolveBranches(plan->operation),
                     plan->expiry != nullptr ? DescribeOwnPart(*plan->expiry) : ""};
  std::string shape = "monitors";
  Identity(shape).Add(request.inputs.front().stream, request.inputs.front().outputs);
  request.start = graph_.epoch();
  if (const auto& lifted = plan->lifted)
    Identity(request.intake_details)
        .Add(lifted->column->index, lifted->range.above, lifted->range.inclusive);
  if (!earlier_starts_.empty() && !FindEarlierStart(request, shape, plan->Needs())) return false;

  OperatorNode& node =
      FindNode(request, shape, [&](OperatorNode& added) { SetUp(added, *plan, operation.output); });
  MonitorMember member = MemberFor(*plan, operation.output, node);
  Identity(request.details).Add(member.aggregates, member.needs);
  const auto [id, is_new] = Join(node, request);
  MonitorOperator& op = node.monitors->op();
  if (is_new) {
    member.intake = node.members[id].intake;
    op.AddMember(id, member);
    const Part& part = node.intakes[member.intake].parts.front();
    node.monitors->Widen(part.stream->plan.ShapeOf(part.slot).outputs);
  }
  if (demand.guard) demand.guard->aggregate = member.aggregates[demand.guard->aggregate];
  op.AddDemand(id, demand, *request.start < graph_.epoch());
  ReadPool(node, id, member.aggregates, reader);
  return true;
}

bool Wiring::FindEarlierStart(Request& request, std::string_view shape,
                              std::string_view needs) const {
  const std::optional<StationId> id = graph_.nodes().Find(NodeKey(request, shape));
  if (!id) return false;
  const OperatorNode& node = *graph_.nodes()[*id];
  for (const Epoch start : earlier_starts_) {
    request.start = start;
    const std::optional<IntakeId> intake = node.intakes.Find(IntakeKey(request, start).bytes);
    if (intake && node.monitors->op().Serves(*intake, needs)) return true;
  }
  return false;
}

}  // namespace weir
