// The part of Wiring that deals with WindowGroups. window_pool.h says what it aims at.

#include <algorithm>

#include "queries/shared/identity.h"
#include "queries/shared/spec_text.h"
#include "queries/shared/wiring.h"

namespace weir {
namespace {

uint32_t FirstAggregate(const Operation& operation) { return operation.input.keys + 2; }

void AddAggregate(OperatorNode& node, const Operation& operation, const AggregateCall& call,
                  WindowMember& member) {
  const Column& result = operation.output[FirstAggregate(operation) + member.aggregates.size()];
  member.aggregates.push_back(node.windows->AddAggregate(call, result, node.output));
}

}  // namespace

void Wiring::ReadWindows(const Operation& operation, Input& reader) {
  const auto& spec = std::get<WindowGroups>(operation.spec);
  Request request = {operation, {}, DescribeOwnPart(operation.spec)};
  WindowMember member = {.window = spec.window};
  OperatorNode& node =
      CanBePooled(operation) ? JoinWindowPool(request, member) : JoinSameWindows(request, member);

  const uint32_t first_aggregate = FirstAggregate(operation);
  member.guard = GuardOf(*reader.filter, first_aggregate);
  Identity details(request.details);
  details.Add(member.aggregates, member.range.has_value());
  if (const auto& range = member.range)
    details.Add(range->column, range->above, range->inclusive, range->constant);
  if (auto& guard = member.guard) {
    guard->aggregate = member.aggregates[guard->aggregate];
    details.Add(guard->aggregate, guard->above, guard->threshold);
  }
  // A later member can join a cell only where event time tells it which windows are whole. And how
  // others cut time must not show in the order of its rows.
  request.shares_intake = !graph_.clocks().entries()[*node.station.clock].awaits_end &&
                          std::ranges::all_of(request.inputs, &Input::stream) &&
                          std::ranges::none_of(spec.aggregates, &AggregateFunction::order_matters,
                                               &AggregateCall::function);

  const auto [id, is_new] = Join(node, request);
  if (is_new) {
    member.intake = node.members[id].intake;
    member.newest = NewestOf(node);
    node.windows->op().AddMember(id, member);
    for (const Part& part : node.intakes[member.intake].parts)
      node.windows->Widen(part.stream->plan.ShapeOf(part.slot).outputs);
  }
  ReadPool(node, id, member.aggregates, reader);
}

OperatorNode& Wiring::JoinWindowPool(Request& request, WindowMember& member) {
  const Operation& operation = request.operation;
  const auto& spec = std::get<WindowGroups>(operation.spec);
  const Branch& branch = operation.branches.front();
  const uint32_t keys = operation.input.keys;

  const std::optional<LiftedRange> lifted = LiftedRange::Of(operation);
  ExprList wanted(branch.outputs.begin(), branch.outputs.end());
  if (lifted) wanted.push_back(lifted->column);
  Input& input = request.inputs.emplace_back(
      Resolve(branch, lifted ? lifted->rest : branch.filter, std::move(wanted)));
  const ExprList columns = input.outputs;
  input.outputs.resize(keys);
  input.outputs.push_back(columns[spec.time]);

  std::string shape = "pool";
  Identity(shape).Add(input.stream);
  OperatorInput pool_input = {.keys = keys};
  for (const ExprPtr& output : input.outputs) {
    Identity(shape).Add(FormOf{*output});
    pool_input.types.push_back(output->type);
  }
  OperatorNode& node = FindWindows(request, shape, pool_input, keys);

  for (AggregateCall call : spec.aggregates) {
    for (uint32_t& argument : call.arguments) argument = node.windows->AddColumn(columns[argument]);
    if (call.filter) call.filter = node.windows->AddColumn(columns[*call.filter]);
    AddAggregate(node, operation, call, member);
  }
  if (lifted) {
    member.range = lifted->range;
    member.range->column = node.windows->AddColumn(columns.back());
  }
  return node;
}

OperatorNode& Wiring::JoinSameWindows(Request& request, WindowMember& member) {
  const Operation& operation = request.operation;
  const auto& spec = std::get<WindowGroups>(operation.spec);
  request.inputs = ResolveBranches(operation);
  OperatorNode& node = FindWindows(request, SharedPartOf(operation), operation.input, spec.time);
  for (const AggregateCall& call : spec.aggregates) AddAggregate(node, operation, call, member);
  return node;
}

OperatorNode& Wiring::FindWindows(const Request& request, std::string_view shape,
                                  const OperatorInput& input, uint32_t time) {
  return FindNode(request, shape, [&](OperatorNode& added) {
    std::unique_ptr<WindowOperator> op = WindowOperator::Make(time, input);
    added.windows = std::make_unique<WindowPool>(*op, input.types.size());
    added.station.op = std::move(op);
    added.PutMemberAfter(FirstAggregate(request.operation));
  });
}

}  // namespace weir
