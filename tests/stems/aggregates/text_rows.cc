#include "tests/stems/aggregates/text_rows.h"

#include <stdexcept>

#include "core/types/codec.h"

namespace weir::testing {

Batch BatchOf(const std::vector<Type>& types, const std::vector<Cells>& rows, Arena& arena) {
  Batch batch{.size = static_cast<uint32_t>(rows.size())};
  for (size_t i = 0; i < types.size(); ++i) {
    Vector& column = batch.columns.emplace_back(Vector::Allocate(types[i], batch.size, arena));
    for (uint32_t row = 0; row < batch.size; ++row) {
      const std::optional<std::string>& text = rows[row][i];
      column.Set(row, text ? ParseDatum(arena.Copy(*text), types[i], arena) : std::nullopt);
      if (IsError(column.state(row))) throw std::invalid_argument(*text);
    }
  }
  return batch;
}

std::string CellText(const Vector& column, uint32_t row) {
  const RowState state = column.state(row);
  if (state == RowState::kNull) return "NULL";
  if (IsError(state)) return "error: " + std::string(Describe(state).message);
  std::string text;
  AppendText(column.GetDatum(row), text);
  return text;
}

AggregateCall CallOf(std::string_view name, const std::vector<Type>& input,
                     const std::vector<uint32_t>& arguments, std::vector<Value> constants) {
  for (const Function* function : AggregateOverloads(name)) {
    if (function->parameters.size() != arguments.size() + constants.size()) continue;
    const Type first = arguments.empty() ? Type() : input[arguments[0]];
    if (!arguments.empty() && function->parameters[0].kind == Slot::Kind::kExact &&
        function->parameters[0].type != first) {
      continue;
    }
    AggregateCall call{static_cast<const AggregateFunction*>(function), function->result.type,
                       arguments, std::move(constants)};
    if (function->result.kind == Slot::Kind::kElement) call.type = first;
    if (function->result.kind == Slot::Kind::kArray) call.type = Type::ArrayOf(first);
    if (call.function->ordered_set) call.order = {{arguments[0]}};
    return call;
  }
  throw std::invalid_argument(std::string(name));
}

}  // namespace weir::testing
