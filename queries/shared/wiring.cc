#include "queries/shared/wiring.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/expressions/logic.h"
#include "core/expressions/rewrite.h"
#include "core/limits.h"
#include "queries/shared/constant_rows.h"
#include "queries/shared/identity.h"
#include "queries/shared/spec_text.h"
#include "stems/joins/unnest.h"

namespace weir {
namespace {

constexpr size_t kUsualKeyBytes = 512;

ExprPtr IsOwner(const OperatorNode& node, uint32_t owner) {
  return MakeComparison(
      "=", MakeColumn(node.member_column, OperatorNode::kMemberType),
      MakeConstant(Value::Of(static_cast<int32_t>(owner)), OperatorNode::kMemberType));
}

ExprPtr MoveColumns(const ExprPtr& expr, absl::FunctionRef<uint32_t(uint32_t)> move) {
  return ReplaceColumns(expr, [&](const ExprPtr& column) {
    const uint32_t moved = move(column->index);
    return moved == column->index ? column : MakeColumn(moved, column->type);
  });
}

std::vector<Batch> ConstantRowsByPort(const Operation& operation, Arena& arena) {
  std::vector<Batch> rows(std::ranges::max(operation.branches, {}, &Branch::port).port + 1);
  for (uint32_t port = 0; port < rows.size(); ++port)
    rows[port] = ConstantRows(operation.branches, arena, port);
  return rows;
}

// These operators net their own output, which stays so if the query shows all of it.
bool IsNetted(const SelectPlan& select) {
  const Branch& branch = select.branches.front();
  if (select.branches.size() > 1 || !branch.operation || !select.traits.changes) return false;
  const OperatorSpec& spec = branch.operation->spec;
  if (!std::holds_alternative<RunningGroups>(spec) && !std::holds_alternative<TopRows>(spec) &&
      !std::holds_alternative<Over>(spec))
    return false;
  std::vector<bool> shown(branch.operation->output.size());
  for (const ExprPtr& output : std::span(branch.outputs).first(select.column_names.size())) {
    if (output->kind == Expr::Kind::kColumn) shown[output->index] = true;
  }
  return std::ranges::count(shown, false) == 0;
}

// The ways by which a watermark reaches the clock. It stops counting once they are over `most`.
size_t CountPaths(const Clock& clock, size_t most) {
  size_t paths = clock.inputs.empty() ? 1 : 0;
  for (const ClockPtr& input : clock.inputs) {
    if (paths <= most) paths += CountPaths(*input, most - paths);
  }
  return paths;
}

}  // namespace

Wiring::~Wiring() {
  for (const auto& [node, member] : held_) graph_.Release(*node, member);
}

Parts Wiring::Wire(const Query& query, const SelectPlan& select) {
  Inputs inputs;
  for (const Branch& branch : select.branches) {
    if (branch.has_input())
      inputs.push_back(
          Resolve(branch, branch.filter, {branch.outputs.begin(), branch.outputs.end()}));
  }
  const bool netted = IsNetted(select);
  Parts parts;
  for (const Input& input : inputs) {
    parts.push_back(AddPart(
        input,
        input.stream->plan.Add(query, select, netted, input.filter_with_member, input.outputs)));
  }
  return parts;
}

Wiring::Input Wiring::Resolve(const Branch& branch, const ExprPtr& filter, ExprList outputs) {
  Input input = {.filter = filter,
                 .filter_with_member = filter,
                 .outputs = std::move(outputs),
                 .port = branch.port};
  if (branch.stream != nullptr) input.stream = &find_stream_(*branch.stream);
  if (!branch.operation) return input;

  if (std::holds_alternative<WindowGroups>(branch.operation->spec)) {
    ReadWindows(*branch.operation, input);
  } else if (std::holds_alternative<InnerJoin>(branch.operation->spec)) {
    ReadInnerJoin(*branch.operation, input);
  } else if (std::holds_alternative<OuterJoin>(branch.operation->spec)) {
    ReadOuterJoin(*branch.operation, input);
  } else if (std::holds_alternative<TableLookup>(branch.operation->spec)) {
    ReadLookup(*branch.operation, input);
  } else if (const auto* unnest = std::get_if<Unnest>(&branch.operation->spec)) {
    ReadExpander(*branch.operation, [&] { return MakeExpander(*unnest); }, input);
  } else if (!ReadMonitors(*branch.operation, input)) {
    ReadPlain(*branch.operation, input);
  }
  input.filter_with_member = WithMember(input, input.filter);
  return input;
}

ExprPtr Wiring::WithMember(const Input& input, const ExprPtr& filter) {
  const OperatorNode* node = input.stream->node;
  if (node == nullptr) return filter;
  if (!node->joins) return Connect(Expr::Kind::kAnd, {IsOwner(*node, input.member), filter});
  return Connect(Expr::Kind::kAnd, {IsOwner(*node, node->members[input.member].intake),
                                    StartOfJoin(*node, input.member), filter});
}

Wiring::Inputs Wiring::ResolveBranches(const Operation& operation) {
  Arena trial;
  ConstantRowsByPort(operation, trial);  // If it throws, that must be before anything is added.
  Inputs inputs;
  for (const Branch& branch : operation.branches)
    inputs.push_back(
        Resolve(branch, branch.filter, {branch.outputs.begin(), branch.outputs.end()}));
  return inputs;
}

void Wiring::ReadPlain(const Operation& operation, Input& reader) {
  const Request request = {operation, ResolveBranches(operation), DescribeOwnPart(operation.spec)};
  OperatorNode& node = FindNode(request, SharedPartOf(operation), [&](OperatorNode& added) {
    std::visit(
        [&]<typename Spec>(const Spec& spec) {
          if constexpr (requires { MakeOperator(spec, operation.input); })
            added.station.op = MakeOperator(spec, operation.input);
        },
        operation.spec);
    added.PutMemberAfter(operation.output.size());
  });
  const auto [member, is_new] = Join(node, request);
  if (is_new)
    static_cast<PlainOperator&>(*node.station.op).AddMember(member, operation.spec, NewestOf(node));
  reader.stream = &node.output;
  reader.member = member;
}

void Wiring::ReadExpander(const Operation& operation,
                          absl::FunctionRef<std::unique_ptr<Expander>()> make, Input& reader) {
  JoinExpander({operation, ResolveBranches(operation), DescribeOwnPart(operation.spec)},
               SharedPartOf(operation), make, reader);
}

void Wiring::JoinExpander(const Request& request, std::string shape,
                          absl::FunctionRef<std::unique_ptr<Expander>()> make, Input& reader) {
  // An expander adds no stage, so only this keeps two alike in a row from being one.
  for (const Input& input : request.inputs) Identity(shape).Add(input.stream);
  OperatorNode& node = FindNode(request, shape, [&](OperatorNode& added) {
    added.expander = make();
    added.PutMemberAfter(request.operation.output.size());
  });
  reader.stream = &node.output;
  reader.member = Join(node, request).first;
}

void Wiring::ReadPool(OperatorNode& node, MemberId member, std::span<const uint32_t> aggregates,
                      Input& reader) {
  const uint32_t first = node.member_column;
  const auto move = [&](uint32_t column) {
    return column < first ? column : first + 1 + aggregates[column - first];
  };
  reader.stream = &node.output;
  reader.member = member;
  reader.filter = MoveColumns(reader.filter, move);
  for (ExprPtr& output : reader.outputs) output = MoveColumns(output, move);
}

uint32_t Wiring::StageOf(const Request& request) {
  uint32_t stage = 0;
  for (const Input& input : request.inputs) {
    if (input.stream != nullptr) stage = std::max(stage, input.stream->depth);
  }
  return stage;
}

std::string Wiring::NodeKey(const Request& request, std::string_view shape) {
  const Operation& operation = request.operation;
  std::string key;
  key.reserve(kUsualKeyBytes);
  Identity(key).Add(StageOf(request), operation.clock, operation.input.keys,
                    operation.input.retracts);
  key += shape;
  return key;
}

Wiring::SeededKey Wiring::IntakeKey(const Request& request, Epoch start) {
  SeededKey key;
  key.bytes.reserve(kUsualKeyBytes);
  Identity identity(key.bytes);
  for (const Input& input : request.inputs) {
    identity.Add(input.port, input.stream, input.member, input.filter, input.outputs);
    if (const OperatorNode* source = input.stream != nullptr ? input.stream->node : nullptr)
      key.seed += source->station.seeds[source->members[input.member].intake];
  }
  key.seed += identity.constants_hash();
  if (request.start) {
    identity.Add(start, request.intake_details);
  } else if (!request.shares_intake) {
    identity.Add(start, request.description, request.intake_details);
  }
  return key;
}

OperatorNode& Wiring::FindNode(const Request& request, std::string_view shape,
                               absl::FunctionRef<void(OperatorNode&)> set_up) {
  const Operation& operation = request.operation;
  const uint32_t stage = StageOf(request);
  if (stage >= kMaxStages) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("rows would pass through more than {} stateful operators", kMaxStages))
        .At(operation.place);
  }
  if (operation.clock && CountPaths(*operation.clock, kMaxBranches) > kMaxBranches) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("its time would come through more than {} different chains of windows",
                            kMaxBranches))
        .At(operation.place);
  }
  return graph_.FindOrAdd(NodeKey(request, shape), operation, stage, set_up);
}

std::pair<MemberId, bool> Wiring::Join(OperatorNode& node, const Request& request) {
  const auto member_key = [&](IntakeId intake, Epoch start) {
    std::string key = request.details;
    Identity(key).Add(intake, start, request.description);
    return key;
  };
  const auto find = [&](const SeededKey& intake_key, Epoch start) {
    const std::optional<IntakeId> intake = node.intakes.Find(intake_key.bytes);
    return intake ? node.members.Find(member_key(*intake, start)) : std::nullopt;
  };

  std::optional<MemberId> member;
  if (!request.start) {
    for (const Epoch earlier : earlier_starts_) {
      if (!member) member = find(IntakeKey(request, earlier), earlier);
    }
    lacks_earlier_rows_ |=
        !member && !node.expander && std::ranges::any_of(request.inputs, [](const Input& input) {
          return input.stream != nullptr && !input.stream->definition.traits.changes;
        });
  }
  // What keeps no state is the same whenever it started, unless it has constant rows to give.
  const bool timeless = node.expander && std::ranges::all_of(request.inputs, &Input::stream);
  const Epoch start = request.start.value_or(timeless ? 0 : graph_.epoch());
  const SeededKey intake_key = IntakeKey(request, start);
  if (!member) member = find(intake_key, start);
  const bool is_new = !member;
  if (is_new) {
    const IntakeId intake = AddIntake(node, intake_key, request);
    member = node.members.Acquire(member_key(intake, start),
                                  [&] { return Member{intake, start, request.description}; });
  } else {
    node.members.Retain(*member);
  }
  held_.emplace_back(&node, *member);
  return {*member, is_new};
}

IntakeId Wiring::AddIntake(OperatorNode& node, const SeededKey& key, const Request& request) {
  const IntakeId id = node.intakes.Acquire(key.bytes, [] { return Intake(); });
  if (node.intakes.uses(id) > 1) return id;
  node.station.seeds.resize(node.intakes.id_limit());
  node.station.seeds[id] = key.seed;

  Parts& parts = node.intakes[id].parts;
  for (const Input& input : request.inputs) {
    if (input.stream == nullptr) continue;
    parts.push_back(AddPart(
        input,
        input.stream->plan.Add(node, id, input.port, input.filter_with_member, input.outputs),
        !node.expander));
  }
  if (parts.size() < request.inputs.size() ||
      (node.station.keys == 0 && !node.windows && !node.expander)) {
    Graph::Opening& opening = graph_.OpeningOf(node, id);
    opening.rows = ConstantRowsByPort(request.operation, opening.arena);
  }
  return id;
}

Part Wiring::AddPart(const Input& input, QuerySlot slot, bool seeded) {
  const Part part = graph_.AddPart(*input.stream, slot, input.member);
  if (seeded && input.stream->definition.traits.changes) changing_parts_.push_back(part);
  return part;
}

int64_t Wiring::NewestOf(const OperatorNode& node) const {
  int64_t newest = kBeginningOfTime;
  if (!node.station.clock) return newest;
  for (const StreamDefinition* stream : graph_.clocks().entries()[*node.station.clock].streams)
    newest = std::max(newest, newest_(stream));
  return newest;
}

}  // namespace weir
