#include "queries/bind/stateful/operations.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/expressions/print.h"
#include "core/limits.h"
#include "core/types/interval.h"
#include "queries/bind/joins/join_clocks.h"
#include "queries/bind/joins/outer_columns.h"
#include "queries/bind/stateful/clocks.h"
#include "queries/parse/nesting.h"

namespace weir {
namespace {

using BoundKind = OverCall::Bound::Kind;

// A name is no help in EXPLAIN if it spells out more than this many terms.
constexpr size_t kMostTermsInName = 12;

std::string NameOfInput(const Branch& branch, uint32_t column) {
  static const Schema kNone;
  const Expr& value = *branch.outputs[column];
  const Schema& schema = branch.operation           ? branch.operation->output
                         : branch.stream != nullptr ? branch.stream->schema
                                                    : kNone;
  if (value.kind == Expr::Kind::kColumn) return schema[value.index].name;
  std::string name =
      value.nodes <= kMostTermsInName && !ReadsOuter(value) ? ToSql(value, schema) : "";
  if (name.empty() || name.size() > kMaxNameBytes) return fmt::format("column{}", column + 1);
  return name;
}

ClockPtr Derive(Clock::Kind kind, ClockPtr input = nullptr, const Window* window = nullptr) {
  auto clock = std::make_shared<Clock>();
  clock->kind = kind;
  if (window != nullptr) clock->window = *window;
  if (input) clock->inputs.push_back(std::move(input));
  return clock;
}

// Visits an operation's spec.
class Describer {
 public:
  // `table` is for a lookup.
  Describer(Operation& operation, const Schema& table) : operation_(operation), table_(table) {}

  void operator()(const RunningGroups& spec) {
    AddInputs(operation_.input.keys, spec.aggregates.size());
    AddAggregates(spec.aggregates);
    operation_.changes = true;
  }
  void operator()(const WindowGroups& spec) {
    AddInputs(operation_.input.keys, 2 + spec.aggregates.size());
    AddBounds(spec.time, &spec.window);
    AddAggregates(spec.aggregates);
    // Groups by a bound of earlier windows close with those.
    if (IsOfBound(operation_.clock) && IsInstant(spec.window)) {
      KeepClocksOfWindows(operation_.input.keys);
      SetClock(operation_.input.keys, operation_.clock);
      operation_.output[operation_.input.keys].name =
          NameOfInput(operation_.branches.front(), spec.time);
    }
  }
  void operator()(const SessionGroups& spec) {
    AddInputs(operation_.input.keys, 2 + spec.aggregates.size());
    AddBounds(spec.time, nullptr);
    AddAggregates(spec.aggregates);
  }
  void operator()(const WindowRows& spec) {
    AddInputs(inputs(), 2);
    AddBounds(spec.time, &spec.window);
  }
  void operator()(const SessionRows& spec) {
    AddInputs(inputs(), 2);
    AddBounds(spec.time, nullptr);
  }
  void operator()(const Expiry& spec) {
    AddInputs(inputs(), 0);
    WaitFor(spec.time);
    operation_.changes = true;
  }
  void operator()(const TopRows& spec) {
    AddInputs(inputs(), 1);
    if (spec.numbered) Add("rank", TypeId::kInt64);
    operation_.changes = !spec.time;
    if (spec.time) CloseOn(*spec.time);
  }
  void operator()(const Over& spec) {
    AddInputs(inputs(), spec.calls.size());
    for (const OverCall& call : spec.calls) Add(NameOf(call), call.call.type);
    if (spec.mode == Over::Mode::kChanging) {
      operation_.changes = true;
    } else if (!spec.time) {
      operation_.clock = Derive(Clock::Kind::kEnd);
    } else if (spec.mode == Over::Mode::kOnClose ||
               (WaitFor(*spec.time) && std::ranges::none_of(spec.calls, LooksAhead))) {
      CloseOn(*spec.time);
    }
  }
  void operator()(const ChangeLog& /*spec*/) {
    AddInputs(inputs(), 2);
    Add("_diff", TypeId::kInt32);
    SetClock(Add("_time", TypeId::kTimestampTz), Derive(Clock::Kind::kArrival));
  }

  void operator()(const Unnest& spec) {
    PassInputs(spec.arrays.size() + 1);
    for (const uint32_t array : spec.arrays) Add("unnest", operation_.input.types[array].Element());
    Add("ordinality", TypeId::kInt64);
    operation_.changes = operation_.input.retracts;
  }
  void operator()(const TableLookup& spec) {
    PassInputs(spec.columns.size() + 1);
    for (const uint32_t column : spec.columns) Add(table_[column].name, table_[column].type);
    if (spec.kind == JoinKind::kMark) Add("matches", TypeId::kBool);
  }
  void operator()(const InnerJoin& spec) {
    operation_.changes = operation_.input.retracts;
    AddPorts(spec.inputs);
    SetClocksOfJoin(spec, operation_);
  }
  void operator()(const OuterJoin& spec) {
    operation_.changes = !spec.bound && (spec.kind != JoinKind::kSemi || operation_.input.retracts);
    AddPorts(std::span(spec.inputs).first(ShowsRight(spec.kind) ? 2 : 1));
    if (spec.kind == JoinKind::kMark) Add("matches", TypeId::kBool);
    SetClocksOfJoin(spec, operation_);
  }

 private:
  static bool IsInstant(const Window& window) {
    return TotalMicros(window.size()) == 1 && TotalMicros(window.slide()) == 1;
  }
  size_t inputs() const { return operation_.input.types.size(); }

  uint32_t Add(std::string name, Type type) {
    operation_.output.push_back({.name = std::move(name), .type = type});
    return operation_.output.size() - 1;
  }
  void AddInputs(size_t count, size_t room_after) {
    operation_.output.reserve(count + room_after);
    for (uint32_t i = 0; i < count; ++i) {
      Add(NameOfInput(operation_.branches.front(), i), operation_.input.types[i]);
    }
  }
  void PassInputs(size_t room_after) {
    AddInputs(inputs(), room_after);
    for (uint32_t i = 0; i < inputs(); ++i) {
      if (ClockPtr clock = ClockOfOutput(operation_.branches, i)) SetClock(i, std::move(clock));
    }
  }
  // Where there are several, each name ends in the number of its input.
  void AddPorts(std::span<const OperatorInput> ports) {
    operation_.input.retracts = ports.front().retracts;
    size_t columns = 1;
    for (const OperatorInput& port : ports) columns += port.types.size();
    operation_.output.reserve(columns);
    for (uint32_t port = 0; port < ports.size(); ++port) {
      const Branch& branch = BranchesOf(operation_, port).front();
      const std::string suffix = ports.size() > 1 ? "_" + std::to_string(port + 1) : "";
      for (uint32_t i = 0; i < branch.outputs.size(); ++i) {
        Add(NameOfInput(branch, i).append(suffix), ports[port].types[i]);
      }
    }
  }
  void AddAggregates(std::span<const AggregateCall> calls) {
    for (const AggregateCall& call : calls) Add(NameOf(call), call.type);
  }
  // Of sessions, if there is no window.
  void AddBounds(uint32_t time, const Window* window) {
    WaitFor(time);
    const ClockPtr& input = operation_.clock;
    const Type type = operation_.input.types[time].WithoutModifier();
    const uint32_t start = Add("window_start", type);
    if (window != nullptr) SetClock(start, Derive(Clock::Kind::kWindowStart, input, window));
    SetClock(
        Add("window_end", type),
        Derive(window != nullptr ? Clock::Kind::kWindowEnd : Clock::Kind::kPast, input, window));
  }

  std::string NameOf(const AggregateCall& call) const {
    std::string name(call.function->doc.name);
    const std::string argument =
        call.arguments.empty() ? "*" : NameOfInput(operation_.branches.front(), call.arguments[0]);
    if (argument.size() <= kMaxNameBytes) name.append("(").append(argument).append(")");
    return name;
  }
  std::string NameOf(const OverCall& call) const {
    constexpr std::string_view kNames[] = {
        "",           "row_number", "rank",         "dense_rank", "lag",  "first_value",
        "last_value", "nth_value",  "percent_rank", "cume_dist",  "ntile"};
    if (call.kind == OverCall::Kind::kAggregate) return NameOf(call.call);
    return std::string(call.offset < 0 ? "lead" : kNames[static_cast<size_t>(call.kind)]);
  }

  // Returns the column's own clock.
  ClockPtr WaitFor(uint32_t time) {
    ClockPtr clock = ClockOfOutput(operation_.branches, time);
    operation_.clock = clock ? clock : Derive(Clock::Kind::kEnd);
    return clock;
  }
  // For an operator that emits a row as soon as the watermark is past its `time`.
  void CloseOn(uint32_t time) {
    WaitFor(time);
    SetClock(time, operation_.clock);
    KeepClocksOfWindows(inputs());
  }
  void KeepClocksOfWindows(size_t columns) {
    for (uint32_t i = 0; i < columns; ++i) {
      ClockPtr clock = ClockOfOutput(operation_.branches, i);
      if (AreOfSameWindows(clock, operation_.clock)) SetClock(i, std::move(clock));
    }
  }
  void SetClock(uint32_t column, ClockPtr clock) {
    operation_.clocks.resize(operation_.output.capacity());  // Cut to size at the end.
    operation_.clocks[column] = std::move(clock);
  }

  Operation& operation_;
  const Schema& table_;
};

std::shared_ptr<const Operation> Make(std::vector<Branch> branches, uint32_t keys,
                                      OperatorSpec spec, const Schema& table, Builder& builder,
                                      TokenIndex token) {
  auto operation = std::make_shared<Operation>();
  operation->place = builder.tokens().place(token);
  operation->extent = ExtentOf(branches);
  ++operation->extent.stages;
  CheckExtent(operation->extent, operation->place);

  operation->input = {.keys = keys, .retracts = Changes(branches)};
  operation->input.types.reserve(branches.front().outputs.size());
  for (const ExprPtr& input : branches.front().outputs)
    operation->input.types.push_back(input->type);
  operation->branches = std::move(branches);
  operation->spec = std::move(spec);
  std::visit(Describer(*operation, table), operation->spec);
  if (!operation->clocks.empty()) operation->clocks.resize(operation->output.size());
  builder.Spend(operation->output.size(), token);
  builder.NoteOperation(operation);
  return operation;
}

}  // namespace

std::shared_ptr<const Operation> MakeOperation(std::vector<Branch> branches, uint32_t keys,
                                               OperatorSpec spec, Builder& builder,
                                               TokenIndex token) {
  return Make(std::move(branches), keys, std::move(spec), {}, builder, token);
}

std::shared_ptr<const Operation> MakeLookup(std::vector<Branch> branches, TableLookup spec,
                                            const Schema& table, Builder& builder,
                                            TokenIndex token) {
  return Make(std::move(branches), 0, std::move(spec), table, builder, token);
}

std::span<const Branch> BranchesOf(const Operation& operation, uint32_t port) {
  return std::ranges::equal_range(operation.branches, port, {}, &Branch::port);
}

PlanExtent ExtentOf(std::span<const Branch> branches) {
  PlanExtent extent;
  for (const Branch& branch : branches) {
    const PlanExtent read = branch.operation ? branch.operation->extent : PlanExtent{.leaves = 1};
    extent.stages = std::max(extent.stages, read.stages);
    extent.leaves += read.leaves;
    extent.terms += read.terms + branch.filter->nodes;
    for (const ExprPtr& output : branch.outputs) extent.terms += output->nodes;
  }
  return extent;
}

void CheckExtent(const PlanExtent& extent, Place place) {
  if (extent.leaves > kMaxBranches) throw TooManyBranches().At(place);
  if (extent.stages > kMaxStages) {
    throw Error(sqlstate::kTooComplex, fmt::format("query has more than {} stages", kMaxStages))
        .At(place)
        .Hint("each join, window, GROUP BY, DISTINCT, LIMIT and different OVER in a chain is one");
  }
  if (extent.terms > kMaxExpressionNodes) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("query has more than {} terms", kMaxExpressionNodes))
        .At(place)
        .Hint("a subquery's column counts in full each time that it is used");
  }
}

bool ReadsFrame(const OverCall& call) {
  using enum OverCall::Kind;
  return call.kind == kAggregate || call.kind == kFirstValue || call.kind == kLastValue ||
         call.kind == kNthValue;
}

bool LooksAhead(const OverCall& call) {
  return NeedsWholePartition(call) || call.end.kind == BoundKind::kFollowing ||
         (call.kind == OverCall::Kind::kLag && call.offset < 0);
}

bool NeedsWholePartition(const OverCall& call) {
  using enum OverCall::Kind;
  return call.kind == kPercentRank || call.kind == kCumeDist || call.kind == kNtile ||
         call.end.kind == BoundKind::kUnboundedFollowing;
}

}  // namespace weir
