#include "queries/bind/select/set_operations.h"

#include <array>
#include <iterator>
#include <utility>

#include "queries/bind/stateful/groups.h"

namespace weir {
namespace {

// Each different row once, then how often it is on the left and on the right.
Rows CountCopies(std::array<std::vector<Branch>, 2> operands, Builder& builder, TokenIndex token) {
  const uint32_t width = operands[0].front().outputs.size();
  std::vector<Branch> branches;
  for (const size_t operand : {0, 1}) {
    for (Branch& branch : operands[operand]) {
      branch.outputs.push_back(MakeBool(operand == 0));
      branch.outputs.push_back(MakeBool(operand == 1));
      branches.push_back(std::move(branch));
    }
  }
  const Rows rows(std::move(branches), builder, token);
  Grouping grouping = GroupingByFirst(width, rows);
  const auto* count =
      static_cast<const AggregateFunction*>(builder.Resolve("count", {}, token).function);
  for (const uint32_t column : {width, width + 1}) {
    grouping.aggregates.push_back({.column = column,
                                   .call = {.function = count, .type = TypeId::kInt64},
                                   .filter = rows.Column(column)});
  }
  return GroupRows(rows, grouping, nullptr);
}

}  // namespace

std::vector<Branch> CompareSets(const syntax::SetOperator& op, std::vector<Branch> left,
                                std::vector<Branch> right, Builder& builder) {
  const uint32_t width = left.front().outputs.size();
  Rows rows = CountCopies({std::move(left), std::move(right)}, builder, op.token);
  const auto call = [&](std::string_view name, ExprPtr a, ExprPtr b) {
    return builder.Call(name, Operand::Of(std::move(a), op.token),
                        Operand::Of(std::move(b), op.token), op.token);
  };
  const auto number = [](int64_t value) { return MakeConstant(Value::Of(value), TypeId::kInt64); };
  const ExprPtr on_left = rows.Column(width);
  const ExprPtr on_right = rows.Column(width + 1);

  const bool intersect = op.kind == syntax::SetOperator::Kind::kIntersect;
  const ExprPtr copies = call(intersect ? "least" : "-", on_left, on_right);
  rows.Filter(intersect || op.all ? call(">", copies, number(0)) : call("=", on_right, number(0)));
  if (op.all) {
    InputColumns intake(rows, op.token);
    const uint32_t series = intake.Add(call("generate_series", number(1), copies));
    rows = intake.PassThrough(Unnest{.arrays = {series}});
  }
  std::vector<ExprPtr> columns;
  for (uint32_t i = 0; i < width; ++i) columns.push_back(rows.Column(i));
  return rows.Project(std::move(columns));
}

}  // namespace weir
