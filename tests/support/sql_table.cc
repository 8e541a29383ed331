#include "tests/support/sql_table.h"

#include <fmt/core.h>

#include "core/expressions/evaluate.h"
#include "core/types/codec.h"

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

ExprPtr SqlTable::Plan(std::string_view expression) {
  const std::string select = fmt::format("SELECT {} FROM t", expression);
  return std::get<SelectPlan>(planner_.PlanStatement(select, *this)).branches[0].outputs[0];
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
