#include "tests/support/sql_table.h"

#include <fmt/core.h>

#include "core/expressions/evaluate.h"
#include "core/types/codec.h"
#include "stems/groups/aggregate_set.h"

namespace weir {

SqlTable::SqlTable(const Schema& schema, const std::vector<TextRow>& rows)
    : stream_{.name = "t", .schema = schema, .generators = std::vector<ExprPtr>(schema.size())},
      rows_{.size = static_cast<uint32_t>(rows.size())} {
  for (size_t column = 0; column < schema.size(); ++column) {
    const Type type = schema[column].type;
    Vector& values = rows_.columns.emplace_back(Vector::Allocate(type, rows_.size, row_memory_));
    for (uint32_t row = 0; row < rows_.size; ++row) {
      const std::optional<std::string>& text = rows[row][column];
      values.Set(row, text ? ParseDatum(row_memory_.Copy(*text), type, row_memory_) : std::nullopt);
    }
  }
}

Branch SqlTable::PlanBranch(std::string_view expression) {
  const std::string select = fmt::format("SELECT {} FROM t", expression);
  return std::get<SelectPlan>(planner_.PlanStatement(select, *this)).branches[0];
}

ExprPtr SqlTable::Plan(std::string_view expression) { return PlanBranch(expression).outputs[0]; }

std::string SqlTable::Aggregate(std::string_view expression) {
  const Branch branch = PlanBranch(expression);
  const Operation& operation = *branch.operation;
  Arena arena;
  Batch input{.size = rows_.size};
  for (const ExprPtr& column : operation.branches[0].outputs) {
    input.columns.push_back(
        weir::Evaluate(*column, {.size = rows_.size, .columns = rows_.columns}, arena));
  }
  AggregateSet states(std::get<RunningGroups>(operation.spec).aggregates, operation.input.types,
                      /*retracts=*/false);
  states.Resize(1);
  states.Add(input, {}, std::vector<StateId>(input.size), {});
  std::vector<Vector> results;
  states.Finish(std::vector<StateId>(1), arena, results);
  return Show(weir::Evaluate(*branch.outputs[0], {.size = 1, .columns = results}, arena), 0);
}

Vector SqlTable::Evaluate(const Expr& expr) {
  result_memory_.Reset();
  return weir::Evaluate(expr, {.size = rows_.size, .columns = rows_.columns}, result_memory_);
}

const StreamDefinition* SqlTable::Find(std::string_view name) {
  return name == stream_.name ? &stream_ : nullptr;
}

std::string Show(const Vector& values, uint32_t row) {
  const RowState state = values.state(row);
  if (IsError(state)) return fmt::format("error: {}", Describe(state).message);
  if (state == RowState::kNull) return "NULL";
  std::string text;
  AppendText(values.GetDatum(row), text);
  return text;
}

}  // namespace weir
