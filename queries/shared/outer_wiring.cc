// The part of Wiring that deals with OuterJoin.
//
// What becomes of a row of the left does not depend on the other rows of the left, unless the join
// is a full one. So that input can be pooled, as join_pool.h describes, and the right stored once.

#include <algorithm>

#include "core/expressions/logic.h"
#include "core/expressions/rewrite.h"
#include "queries/shared/identity.h"
#include "queries/shared/spec_text.h"
#include "queries/shared/wiring.h"
#include "stems/joins/outer_join.h"
#include "stems/joins/outer_plan.h"

namespace weir {
namespace {

// A pool tests rows that some of its queries have filtered out, which must not bring them errors.
// Sums of times are let through, as every bound has them and they fail only at the ends of time.
bool SuitsAnyRow(const Expr& expr) {
  if (CannotFail(expr)) return true;
  const bool is_sum_of_times =
      (expr.IsCallOf("+") || expr.IsCallOf("-")) &&
      (expr.arguments.front()->type.id == TypeId::kTimestamp ||
       expr.arguments.front()->type.id == TypeId::kTimestampTz) &&
      (expr.type.id == TypeId::kInterval || !expr.arguments.back()->reads_row);
  return (is_sum_of_times || CannotFailItself(expr)) &&
         std::ranges::all_of(expr.arguments, [](const ExprPtr& one) { return SuitsAnyRow(*one); });
}

}  // namespace

// One query's join, as the operator that it shares sees it.
struct Wiring::SharedOuterJoin {
  explicit SharedOuterJoin(Request& request);

  void Pool(Input& left);
  std::string Shape() const;
  void SetUp(OperatorNode& node, const Operation& operation) const;
  void Rewrite(OperatorNode& node, Input& reader) const;
  // A column of the query's join, among those that the intake has from the first.
  uint32_t Renumber(uint32_t column) const;

  OuterJoin spec;
  // The rest is set if the left is pooled.
  const Input* pooled = nullptr;  // In the request.
  ExprPtr filter;
  ExprList outputs;
  std::vector<uint32_t> stored;  // Those of `outputs` that the operator itself reads, in order.
};

Wiring::SharedOuterJoin::SharedOuterJoin(Request& request)
    : spec(std::get<OuterJoin>(request.operation.spec)) {
  if (spec.kind != JoinKind::kFull && SuitsAnyRow(*spec.condition) &&
      std::ranges::none_of(spec.inputs, &OperatorInput::retracts) &&
      std::ranges::all_of(request.inputs, &Input::stream) && CanPool(request.inputs[0], request))
    Pool(request.inputs[0]);
  Identity(request.intake_details).Add(spec.condition);
  if (pooled == nullptr) return;
  // A replacement may keep a member only if that has had all of its columns.
  Identity details(request.details);
  details.Add(FormOf{*filter});
  for (const ExprPtr& output : outputs) details.Add(FormOf{*output});
}

// Leaves the input only the columns that the operator itself reads, and no rows.
void Wiring::SharedOuterJoin::Pool(Input& left) {
  pooled = &left;
  filter = std::exchange(left.filter, MakeBool(false));
  outputs = std::exchange(left.outputs, {});
  left.filter_with_member = left.filter;

  OperatorInput& input = spec.inputs[kLeftPort];
  const std::vector<uint32_t> read = ColumnsReadBy({&spec.condition, 1});
  input.types.clear();
  for (uint32_t column = 0; column < outputs.size(); ++column) {
    if (column >= input.keys && !std::ranges::binary_search(read, column) &&
        !(spec.bound && spec.bound->from.column == column))
      continue;
    stored.push_back(column);
    left.outputs.push_back(outputs[column]);
    input.types.push_back(outputs[column]->type);
  }
  if (spec.bound) spec.bound->from.column = Renumber(spec.bound->from.column);
  spec.condition = ReplaceColumns(spec.condition, [&](const ExprPtr& column) {
    return MakeColumn(Renumber(column->index), column->type);
  });
}

uint32_t Wiring::SharedOuterJoin::Renumber(uint32_t column) const {
  if (column >= outputs.size()) return column - outputs.size() + stored.size();
  return std::ranges::lower_bound(stored, column) - stored.begin();
}

std::string Wiring::SharedOuterJoin::Shape() const {
  std::string shape = "outer join";
  Identity identity(shape);
  identity.Add(spec.kind, FormOf{*spec.condition}, OuterPlan::IsTrue(*spec.condition),
               spec.bound.has_value(), pooled != nullptr);
  if (spec.bound) identity.Add(spec.bound->from, spec.bound->to);
  for (const OperatorInput& input : spec.inputs) identity.Add(input.types, input.retracts);
  if (pooled == nullptr) return shape;
  identity.Add(pooled->stream);
  for (const ExprPtr& output : pooled->outputs) identity.Add(FormOf{*output});
  return shape;
}

void Wiring::SharedOuterJoin::SetUp(OperatorNode& node, const Operation& operation) const {
  Schema& schema = node.output.definition.schema;
  schema.clear();
  std::vector<JoinPool::Port> ports = {{.pooled = pooled != nullptr}, {}};
  for (const uint32_t column : stored) {
    if (outputs[column]->kind == Expr::Kind::kColumn)
      ports[kLeftPort].places.emplace(outputs[column]->index, schema.size());
    schema.push_back(operation.output[column]);
  }
  schema.insert(schema.end(), operation.output.begin() + std::ssize(outputs),
                operation.output.end());
  node.PutMemberAfter(schema.size());

  std::unique_ptr<OuterJoinOperator> op = OuterJoinOperator::Make(spec);
  node.joins = std::make_unique<JoinPool>(*op, std::move(ports));
  node.station.op = std::move(op);
}

// Moves the reader onto the operator's columns, and makes it pick its own rows out of the intake's.
void Wiring::SharedOuterJoin::Rewrite(OperatorNode& node, Input& reader) const {
  const Part& part = node.intakes[node.members[reader.member].intake].parts.front();
  const auto from_stream = [&](const ExprPtr& column) {
    return node.joins->AddColumn(kLeftPort, part, column, node.output);
  };
  const auto from_join = [&](const ExprPtr& column) {
    if (column->index < outputs.size() && !std::ranges::binary_search(stored, column->index))
      return ReplaceColumns(outputs[column->index], from_stream);
    return MakeColumn(Renumber(column->index), column->type);
  };
  reader.filter = Connect(Expr::Kind::kAnd, {ReplaceColumns(reader.filter, from_join),
                                             ReplaceColumns(filter, from_stream)});
  for (ExprPtr& output : reader.outputs) output = ReplaceColumns(output, from_join);
}

void Wiring::ReadOuterJoin(const Operation& operation, Input& reader) {
  Request request = {operation, ResolveBranches(operation), DescribeOwnPart(operation.spec)};
  const SharedOuterJoin join(request);
  OperatorNode& node =
      FindNode(request, join.Shape(), [&](OperatorNode& added) { join.SetUp(added, operation); });
  reader.stream = &node.output;
  reader.member = JoinThroughPool(
      node, request, [&](uint32_t /*port*/) { return join.filter; },
      [&](MemberId member, IntakeId intake) {
        static_cast<OuterJoinOperator&>(node.joins->op()).AddMember(member, intake, join.spec);
      });
  if (join.pooled != nullptr) join.Rewrite(node, reader);
}

}  // namespace weir
