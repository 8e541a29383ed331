#include "queries/bind/joins/nulls.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "queries/bind/builder.h"

namespace weir {
namespace {

using enum Expr::Kind;

bool IsNullConstant(const ExprPtr& expr) {
  return expr->kind == kConstant && expr->value.is_null();
}

// Operators and casts give NULL for NULL, but for || on arrays.
bool IsStrict(const Expr& expr) {
  if (expr.kind != kCall) return false;
  const std::string_view name = expr.function->doc.name;
  return name == "not" || (absl::ascii_ispunct(name.front()) && name != "||");
}

ExprPtr WithNulls(const ExprPtr& expr, const ColumnSet& columns) {
  if (!expr->reads_row) return expr;
  if (expr->kind == kColumn) return columns.Has(expr->index) ? MakeNull(expr->type) : expr;
  ExprList arguments;
  for (const ExprPtr& argument : expr->arguments) arguments.push_back(WithNulls(argument, columns));
  if (arguments == expr->arguments) return expr;
  if (IsStrict(*expr) && std::ranges::any_of(arguments, IsNullConstant))
    return MakeNull(expr->type);
  return MakeNode(expr->kind, expr->type, std::move(arguments), expr->function);
}

// Holds exactly where `condition` has this value.
ExprPtr Is(bool value, const ExprPtr& condition) {
  if (condition->IsCallOf("not")) return Is(!value, condition->arguments.front());
  if (condition->kind == kConstant) {
    return MakeBool(!condition->value.is_null() && condition->value.As<bool>() == value);
  }
  if (condition->kind != kAnd && condition->kind != kOr) {
    return value ? condition : MakeNot(condition);
  }
  const bool any = (condition->kind == kOr) == value;
  ExprList terms;
  for (const ExprPtr& argument : condition->arguments) {
    ExprPtr term = Is(value, argument);
    if (term->kind == kConstant && IsTrue(*term) == any) return term;
    terms.push_back(std::move(term));
  }
  return Connect(any ? kOr : kAnd, std::move(terms));
}

}  // namespace

bool IsNullWithout(const ExprPtr& value, const ColumnSet& columns) {
  return IsNullConstant(WithNulls(value, columns));
}

bool RejectsNulls(const ExprPtr& condition, const ColumnSet& columns) {
  const auto rejects = [&](const ExprPtr& term) { return RejectsNulls(term, columns); };
  if (condition->kind == kAnd) return std::ranges::any_of(condition->arguments, rejects);
  if (condition->kind == kOr) return std::ranges::all_of(condition->arguments, rejects);
  if (condition->kind == kAny) return IsNullWithout(condition->arguments.front(), columns);
  const ExprPtr result = WithNulls(condition, columns);
  return result->kind == kConstant && !IsTrue(*result);
}

ExprPtr WithoutUnknown(const ExprPtr& condition) { return Is(true, condition); }

ExprPtr OnlyIf(const ExprPtr& condition, const ExprPtr& value) {
  if (IsTrue(*condition)) return value;
  return MakeNode(kCase, value->type, {condition, value, MakeNull(value->type)});
}

ExprPtr Holds(const ExprPtr& condition) {
  return MakeNode(kCoalesce, TypeId::kBool, {condition, MakeBool(false)});
}

}  // namespace weir
