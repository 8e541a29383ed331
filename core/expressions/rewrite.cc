#include "core/expressions/rewrite.h"

#include <algorithm>
#include <string_view>

namespace weir {
namespace {

// These have a result for all values, in every overload.
constexpr std::string_view kTotalFunctions[] = {
    "=",      "<>",     "<",     "<=",      ">",   ">=",  "not",   "is null", "is distinct from",
    "nullif", "~",      "!~",    "~*",      "!~*", "->",  "->>",   "@>",      "<@",
    "?",      "?|",     "?&",    "&&",      "<<=", ">>=", "lower", "upper",   "starts_with",
    "strpos", "length", "least", "greatest"};

bool IsInteger(TypeId type) {
  return type == TypeId::kInt16 || type == TypeId::kInt32 || type == TypeId::kInt64;
}

bool Widens(Type from, Type to) {
  if (to != to.WithoutModifier()) return false;
  if (from.id == to.id) return from.element == to.element;
  if (IsInteger(from.id) && IsInteger(to.id)) return from.id < to.id;
  if (IsInteger(from.id) && to.id == TypeId::kNumeric) return true;
  return (IsInteger(from.id) || from.id == TypeId::kFloat32) && to.id == TypeId::kFloat64;
}

bool IsTotal(const Expr& call) {
  const std::string_view name = call.function->doc.name;
  if (std::ranges::find(kTotalFunctions, name) != std::end(kTotalFunctions)) return true;
  if (call.kind != Expr::Kind::kCall) return false;
  if (name == "::") return Widens(call.arguments.front()->type, call.type);
  if (name == "<<" || name == ">>") return call.type.id == TypeId::kBool;
  if (name != "~~" && name != "~~*" && name != "!~~" && name != "!~~*") return false;
  const Expr& pattern = *call.arguments.back();
  return pattern.kind == Expr::Kind::kConstant && !pattern.value.datum().bytes().ends_with('\\');
}

void AddColumnsOf(const Expr& expr, std::vector<uint32_t>& columns) {
  if (expr.kind == Expr::Kind::kColumn) columns.push_back(expr.index);
  for (const ExprPtr& argument : expr.arguments) AddColumnsOf(*argument, columns);
}

}  // namespace

ExprPtr ReplaceColumns(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace) {
  if (!expr->reads_row) return expr;
  if (expr->kind == Expr::Kind::kColumn) return replace(expr);
  ExprList arguments;
  for (const ExprPtr& argument : expr->arguments)
    arguments.push_back(ReplaceColumns(argument, replace));
  if (arguments == expr->arguments) return expr;
  return MakeNode(expr->kind, expr->type, std::move(arguments), expr->function);
}

std::vector<uint32_t> ColumnsReadBy(std::span<const ExprPtr> exprs) {
  std::vector<uint32_t> columns;
  for (const ExprPtr& expr : exprs) AddColumnsOf(*expr, columns);
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

bool CannotFailItself(const Expr& expr) { return expr.function == nullptr || IsTotal(expr); }

bool CannotFail(const Expr& expr) {
  return CannotFailItself(expr) &&
         std::ranges::all_of(expr.arguments, [](const ExprPtr& one) { return CannotFail(*one); });
}

}  // namespace weir
