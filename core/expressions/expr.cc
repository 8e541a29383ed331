#include "core/expressions/expr.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/expressions/evaluate.h"
#include "core/limits.h"

namespace weir {
namespace {

std::shared_ptr<Expr> NewExpr(Expr::Kind kind, Type type) {
  auto expr = std::make_shared<Expr>();
  expr->kind = kind;
  expr->type = type;
  return expr;
}

void CheckLimits(size_t depth, size_t nodes) {
  if (depth > kMaxExpressionDepth) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("expression is nested more than {} deep", kMaxExpressionDepth));
  }
  if (nodes > kMaxExpressionNodes) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("expression has more than {} terms", kMaxExpressionNodes))
        .Hint("a subquery's column counts in full each time that it is used");
  }
}

}  // namespace

ExprPtr MakeColumn(uint32_t index, Type type) {
  auto expr = NewExpr(Expr::Kind::kColumn, type);
  expr->index = index;
  expr->reads_row = true;
  return expr;
}

ExprPtr MakeParameter(uint32_t index, Type type) {
  auto expr = NewExpr(Expr::Kind::kParameter, type);
  expr->index = index;
  return expr;
}

ExprPtr MakeConstant(Value value, Type type) {
  auto expr = NewExpr(Expr::Kind::kConstant, type);
  expr->value = std::move(value);
  return expr;
}

ExprPtr MakeNode(Expr::Kind kind, Type type, ExprList arguments, const Function* function) {
  auto expr = NewExpr(kind, type);
  expr->function = function;
  expr->arguments = std::move(arguments);
  bool constant = true;
  for (const ExprPtr& argument : expr->arguments) {
    expr->depth = std::max(expr->depth, argument->depth + 1);
    expr->nodes += argument->nodes;
    expr->reads_row |= argument->reads_row;
    constant &= argument->kind == Expr::Kind::kConstant;
    CheckLimits(expr->depth, expr->nodes);
  }
  if (!constant) return expr;

  Arena arena;
  const Vector folded = Evaluate(*expr, {.size = 1}, arena);
  if (IsError(folded.state(0))) return expr;
  return MakeConstant(Value(folded.GetDatum(0)), type);
}

}  // namespace weir
