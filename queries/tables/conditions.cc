#include "queries/tables/conditions.h"

#include <algorithm>

#include "queries/bind/type_rules.h"

namespace weir {

std::optional<uint32_t> ColumnBehind(const Expr& expr) {
  if (expr.kind == Expr::Kind::kColumn) return expr.index;
  if (!expr.IsCallOf("::") || expr.type.modifier != Type::kNoModifier) return std::nullopt;
  const Expr& operand = *expr.arguments.front();
  const TypeId from = operand.type.id;
  const TypeId to = expr.type.id;
  const bool widens = (IsInteger(from) && from < to && to <= TypeId::kNumeric) ||
                      (from == TypeId::kCidr && to == TypeId::kInet);
  return widens ? ColumnBehind(operand) : std::nullopt;
}

std::span<RowState> TestTerms(std::span<const ExprPtr> terms, const Frame& frame, Arena& arena) {
  const std::span verdicts(arena.Allocate<RowState>(frame.size), frame.size);
  std::ranges::fill(verdicts, RowState::kValue);
  for (const ExprPtr& term : terms) {
    const Vector holds = Evaluate(*term, frame, arena);
    for (uint32_t i = 0; i < frame.size; ++i) {
      const RowState state = holds.state(i);
      if (state == RowState::kValue ? !holds.Get<bool>(i) : state == RowState::kNull) {
        verdicts[i] = RowState::kNull;
      } else if (verdicts[i] == RowState::kValue) {
        verdicts[i] = state;
      }
    }
  }
  return verdicts;
}

std::vector<uint32_t> ChooseRows(std::span<const ExprPtr> terms, const Batch& batch, Arena& arena,
                                 absl::FunctionRef<void(RowState)> on_error) {
  const std::span<const RowState> verdicts = TestTerms(terms, {batch.size, batch.columns}, arena);
  std::vector<uint32_t> chosen;
  for (uint32_t row = 0; row < batch.size; ++row) {
    if (IsError(verdicts[row])) on_error(verdicts[row]);
    if (verdicts[row] == RowState::kValue) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace weir
