#include "core/expressions/template.h"

#include <algorithm>
#include <functional>

#include "core/expressions/print.h"

namespace weir {
namespace {

ExprPtr Lift(const ExprPtr& expr, std::vector<Type>& parameters) {
  if (expr->kind == Expr::Kind::kConstant) {
    parameters.push_back(expr->type);
    return MakeParameter(parameters.size() - 1, expr->type);
  }
  if (expr->arguments.empty()) return expr;
  ExprList arguments;
  for (const ExprPtr& argument : expr->arguments) arguments.push_back(Lift(argument, parameters));
  return MakeNode(expr->kind, expr->type, std::move(arguments), expr->function);
}

}  // namespace

void Fingerprint(const Expr& expr, std::string& fingerprint, std::vector<Datum>& constants) {
  const struct {
    const Function* function;
    Type type;
    uint32_t kind;
    uint32_t index_or_arity;
  } node = {expr.function, expr.type, static_cast<uint32_t>(expr.kind),
            expr.index + static_cast<uint32_t>(expr.arguments.size())};
  static_assert(std::has_unique_object_representations_v<decltype(node)>);
  fingerprint.append(reinterpret_cast<const char*>(&node), sizeof node);
  if (expr.kind == Expr::Kind::kConstant) constants.push_back(expr.value.datum());
  for (const ExprPtr& argument : expr.arguments) Fingerprint(*argument, fingerprint, constants);
}

Template::Template(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) exprs_.push_back(Lift(expr, types));
  parameters_ = ParameterTable(types);
}

Vector Template::Evaluate(size_t index, const Batch& batch, RowIndexes rows,
                          RowIndexes parameter_rows, Arena& arena) const {
  const bool alike =
      std::ranges::adjacent_find(parameter_rows, std::not_equal_to()) == parameter_rows.end();
  const Frame frame = {.size = rows.empty() ? batch.size : static_cast<uint32_t>(rows.size()),
                       .columns = batch.columns,
                       .rows = rows,
                       .parameters = &parameters_,
                       .parameter_rows = alike ? parameter_rows.first(1) : parameter_rows};
  return weir::Evaluate(*exprs_[index], frame, arena);
}

std::string Template::ToSql(size_t index, uint32_t parameter_row, const Schema& schema) const {
  std::vector<Datum> values(parameters_.width());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = parameters_.column(i).GetDatum(parameter_row);
  return weir::ToSql(*exprs_[index], schema, values);
}

}  // namespace weir
