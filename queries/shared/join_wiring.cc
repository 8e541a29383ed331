// The part of Wiring that deals with InnerJoin. join_pool.h says what it aims at.

#include <fmt/core.h>

#include <algorithm>

#include "core/expressions/logic.h"
#include "core/expressions/rewrite.h"
#include "queries/shared/identity.h"
#include "queries/shared/spec_text.h"
#include "queries/shared/wiring.h"
#include "stems/joins/inner_join.h"

namespace weir {
namespace {

constexpr uint32_t kNotStored = ~0U;

template <typename Visit>
void ForEachNamedColumn(InnerJoin& spec, Visit visit) {
  for (std::vector<JoinColumn>& columns : spec.equalities) std::ranges::for_each(columns, visit);
  for (TimeBound& bound : spec.bounds) {
    visit(bound.from);
    visit(bound.to);
  }
}

// Rows that can be taken back must all be there from a query's start. And with no key, a pool would
// pair one query's rows with those of every other.
bool CanShareIntake(const Operation& operation, const InnerJoin& spec) {
  return (operation.input.keys > 0 || !spec.equalities.empty()) &&
         std::ranges::none_of(spec.inputs, &OperatorInput::retracts) &&
         std::ranges::all_of(operation.branches, &Branch::has_input);
}

// After the member come the earliest step, and then the gaps.
ExprPtr ColumnAfterMember(const OperatorNode& node, uint32_t offset) {
  return MakeColumn(node.member_column + 1 + offset, TypeId::kInt64);
}

ExprPtr Bigint(int64_t value) { return MakeConstant(Value::Of(value), TypeId::kInt64); }

}  // namespace

// One query's join, as the operator that it shares sees it.
struct Wiring::SharedJoin {
  struct Port {
    // These three are set if it is pooled.
    const Input* input = nullptr;  // In the request.
    ExprPtr filter;
    ExprList outputs;
    // For each of the query's columns, its number among those that the intake has from the first.
    absl::InlinedVector<uint32_t, 8> stored;
  };

  SharedJoin(InnerJoin own_spec, Request& request);

  void Pool(uint32_t port, Input& input);
  std::string Shape(const Request& request) const;
  void SetUp(OperatorNode& node, const Operation& operation, const ProbeSettings& settings) const;
  void Rewrite(OperatorNode& node, Input& reader) const;

  InnerJoin spec;
  absl::InlinedVector<Port, 2> ports;
};

Wiring::SharedJoin::SharedJoin(InnerJoin own_spec, Request& request)
    : spec(std::move(own_spec)), ports(spec.inputs.size()) {
  for (uint32_t port = 0; port < ports.size(); ++port) {
    for (uint32_t column = 0; column < spec.inputs[port].types.size(); ++column)
      ports[port].stored.push_back(column);
  }
  if (!request.shares_intake) return;
  for (Input& input : request.inputs) {
    if (CanPool(input, request)) Pool(input.port, input);
  }
  ForEachNamedColumn(spec,
                     [&](JoinColumn& one) { one.column = ports[one.port].stored[one.column]; });
}

// Leaves the input only the columns that the operator itself reads, and no rows.
void Wiring::SharedJoin::Pool(uint32_t port, Input& input) {
  Port& pooled = ports[port];
  pooled.input = &input;
  pooled.filter = std::exchange(input.filter, MakeBool(false));
  pooled.outputs = std::exchange(input.outputs, {});
  input.filter_with_member = input.filter;
  std::ranges::fill(pooled.stored, kNotStored);

  std::vector<Type>& types = spec.inputs[port].types;
  types.clear();
  const auto store = [&](uint32_t column) {
    if (pooled.stored[column] != kNotStored) return;
    pooled.stored[column] = input.outputs.size();
    input.outputs.push_back(pooled.outputs[column]);
    types.push_back(pooled.outputs[column]->type);
  };
  for (uint32_t key = 0; key < spec.inputs[port].keys; ++key) store(key);
  ForEachNamedColumn(spec, [&](JoinColumn one) {
    if (one.port == port) store(one.column);
  });
}

std::string Wiring::SharedJoin::Shape(const Request& request) const {
  std::string shape = request.shares_intake ? "shared join" : "join";
  Identity identity(shape);
  identity.Add(spec.equalities, spec.bounds.size(), ports.size());
  for (const TimeBound& bound : spec.bounds) identity.Add(bound.from, bound.to);
  for (uint32_t port = 0; port < ports.size(); ++port) {
    const Input* pooled = ports[port].input;
    identity.Add(spec.inputs[port].types, spec.inputs[port].retracts, pooled != nullptr);
    if (pooled == nullptr) continue;
    identity.Add(pooled->stream);
    for (const ExprPtr& output : pooled->outputs) identity.Add(FormOf{*output});
  }
  return shape;
}

void Wiring::SharedJoin::SetUp(OperatorNode& node, const Operation& operation,
                               const ProbeSettings& settings) const {
  Schema& schema = node.output.definition.schema;
  schema.clear();
  std::vector<JoinPool::Port> pool_ports(ports.size());
  auto described = operation.output.begin();
  for (uint32_t port = 0; port < ports.size(); ++port) {
    const size_t first = schema.size();
    schema.resize(first + spec.inputs[port].types.size());
    for (const uint32_t stored : ports[port].stored) {
      if (stored != kNotStored) schema[first + stored] = *described;
      ++described;
    }
    const Input* pooled = ports[port].input;
    pool_ports[port].pooled = pooled != nullptr;
    for (uint32_t i = 0; pooled != nullptr && i < pooled->outputs.size(); ++i) {
      if (pooled->outputs[i]->kind == Expr::Kind::kColumn)
        pool_ports[port].places.emplace(pooled->outputs[i]->index, first + i);
    }
  }
  node.PutMemberAfter(schema.size());
  schema.push_back({"earliest_step", TypeId::kInt64});
  for (size_t i = 0; i < spec.bounds.size(); ++i)
    schema.push_back({i == 0 ? "gap" : fmt::format("gap{}", i + 1), TypeId::kInt64});

  std::unique_ptr<InnerJoinOperator> op = InnerJoinOperator::Make(spec, settings);
  node.joins = std::make_unique<JoinPool>(*op, std::move(pool_ports));
  node.station.op = std::move(op);
}

// Moves the reader onto the operator's columns, and makes it pick its own rows out of the intake's.
void Wiring::SharedJoin::Rewrite(OperatorNode& node, Input& reader) const {
  const Parts& parts = node.intakes[node.members[reader.member].intake].parts;
  const auto from_stream = [&](uint32_t port, const ExprPtr& expr) {
    const Part& part = *std::ranges::find(
        parts, port, [](const Part& one) { return one.stream->plan.ShapeOf(one.slot).port; });
    return ReplaceColumns(expr, [&](const ExprPtr& column) {
      return node.joins->AddColumn(port, part, column, node.output);
    });
  };
  const auto from_join = [&](const ExprPtr& column) {
    uint32_t port = 0;
    uint32_t own = column->index;
    uint32_t first = 0;
    for (; own >= ports[port].stored.size(); ++port) {
      own -= ports[port].stored.size();
      first += spec.inputs[port].types.size();
    }
    const uint32_t stored = ports[port].stored[own];
    return stored == kNotStored ? from_stream(port, ports[port].outputs[own])
                                : MakeColumn(first + stored, column->type);
  };

  ExprList terms = {ReplaceColumns(reader.filter, from_join)};
  for (uint32_t port = 0; port < ports.size(); ++port) {
    if (ports[port].filter) terms.push_back(from_stream(port, ports[port].filter));
  }
  for (uint32_t i = 0; i < spec.bounds.size(); ++i) {
    const ExprPtr gap = ColumnAfterMember(node, 1 + i);
    terms.push_back(MakeComparison(">=", gap, Bigint(spec.bounds[i].low)));
    terms.push_back(MakeComparison("<=", gap, Bigint(spec.bounds[i].high)));
  }
  reader.filter = Connect(Expr::Kind::kAnd, std::move(terms));
  for (ExprPtr& output : reader.outputs) output = ReplaceColumns(output, from_join);
}

void Wiring::ReadInnerJoin(const Operation& operation, Input& reader) {
  const auto& own_spec = std::get<InnerJoin>(operation.spec);
  Request request = {operation, ResolveBranches(operation), DescribeOwnPart(operation.spec)};
  request.shares_intake = CanShareIntake(operation, own_spec);
  const SharedJoin join(own_spec, request);
  OperatorNode& node = FindNode(request, join.Shape(request), [&](OperatorNode& added) {
    join.SetUp(added, operation,
               {graph_.settings().random_route_seed, graph_.settings().probe_order});
  });

  reader.stream = &node.output;
  reader.member = JoinThroughPool(
      node, request, [&](uint32_t port) { return join.ports[port].filter; },
      [&](MemberId member, IntakeId intake) {
        static_cast<InnerJoinOperator&>(node.joins->op())
            .AddMember(member, intake, graph_.epoch(), own_spec.bounds);
      });
  if (request.shares_intake) join.Rewrite(node, reader);
}

bool Wiring::CanPool(const Input& input, const Request& request) {
  // A column of another operator's output may hold an error, which is only for those who read it.
  const OperatorNode* source = input.stream->node;
  return (source == nullptr || source->joins) && CannotFail(*input.filter) &&
         std::ranges::all_of(input.outputs, [](const ExprPtr& one) { return CannotFail(*one); }) &&
         std::ranges::count(request.inputs, input.port, &Input::port) == 1;
}

MemberId Wiring::JoinThroughPool(OperatorNode& node, Request& request,
                                 absl::FunctionRef<ExprPtr(uint32_t port)> filter_of,
                                 absl::FunctionRef<void(MemberId, IntakeId)> add) {
  JoinPool& pool = *node.joins;
  absl::InlinedVector<std::pair<const Input*, JoinPool::FilterId>, 2> filters;
  for (const Input& input : request.inputs) {
    if (!pool.IsPooled(input.port)) continue;
    filters.emplace_back(&input, pool.AcquireFilter(input.port, filter_of(input.port)));
    Identity(request.details).Add(filters.back().second);
  }
  const std::pair<MemberId, bool> joined = Join(node, request);
  const MemberId member = joined.first;
  const IntakeId intake = node.members[member].intake;
  if (joined.second) add(member, intake);
  for (const auto& filter : filters) {
    if (!joined.second) {
      pool.ReleaseFilter(filter.second);
      continue;
    }
    pool.Admit(member, intake, filter.second, [&](const ExprPtr& condition) {
      const Input& input = *filter.first;
      return AddPart(input, input.stream->plan.Add(node, intake, input.port,
                                                   WithMember(input, condition), input.outputs));
    });
  }
  return member;
}

ExprPtr Wiring::StartOfJoin(const OperatorNode& node, MemberId member) {
  // A join that changes has all its rows from the start, and takes them back in later steps.
  const Epoch start = node.members[member].start;
  if (start == 0 || node.output.definition.traits.changes || !node.joins->op().mixes_starts())
    return MakeBool(true);
  return MakeComparison(">=", ColumnAfterMember(node, 0), Bigint(static_cast<int64_t>(start)));
}

}  // namespace weir
