#include "queries/bind/rewriting.h"

#include <algorithm>
#include <utility>

#include "core/expressions/cast.h"
#include "core/types/regex.h"
#include "queries/bind/patterns.h"

namespace weir {
namespace {

using enum Expr::Kind;

// A node like `old`, in the form that the binder gives it when these operands are written out.
ExprPtr Rebuild(const Expr& old, ExprList operands, Builder& builder, TokenIndex token) {
  if (old.kind == kAnd || old.kind == kOr) {
    for (const ExprPtr& term : operands) {
      if (term->kind == old.kind) builder.Spend(term->arguments.size(), token);
    }
    return Connect(old.kind, std::move(operands));
  }
  if (old.IsCallOf("::") && old.type.id == TypeId::kRegex) {
    return MakeCast(operands.front(), old.type, CastContext::kImplicit);
  }
  if ((old.kind == kAny || old.kind == kAll) && PatternType(old.function->doc.name)) {
    if (std::optional<ExprList> terms = ListElements(*operands[1])) {
      builder.Spend(terms->size(), token);
      for (ExprPtr& term : *terms) term = MakeCall(*old.function, old.type, {operands[0], term});
      return Connect(old.kind == kAny ? kOr : kAnd, std::move(*terms));
    }
  }
  return MakeNode(old.kind, old.type, std::move(operands), old.function);
}

}  // namespace

bool SameValue(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return a.is_null() == b.is_null();
  if (a.datum().type() != b.datum().type()) return false;
  if (a.datum().type() != TypeId::kRegex) return a.datum().bytes() == b.datum().bytes();
  return a.As<const Regex*>()->pattern() == b.As<const Regex*>()->pattern();
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.index != b.index || a.nodes != b.nodes || a.kind != b.kind || a.function != b.function ||
      a.type != b.type) {
    return false;
  }
  if (a.kind == kConstant) return SameValue(a.value, b.value);
  return std::ranges::equal(a.arguments, b.arguments,
                            [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

std::optional<uint32_t> FindSame(std::span<const ExprPtr> list, const Expr& expr, Builder& builder,
                                 TokenIndex token) {
  size_t compared = list.size();
  std::optional<uint32_t> found;
  for (uint32_t i = 0; i < list.size() && !found; ++i) {
    if (list[i]->nodes != expr.nodes) continue;
    if (SameExpr(*list[i], expr)) found = i;
    compared += expr.nodes;
  }
  builder.SpendOnSearch(compared, token);
  return found;
}

bool ReadsColumn(const Expr& expr, absl::FunctionRef<bool(uint32_t)> test) {
  if (expr.kind == kColumn) return test(expr.index);
  return expr.reads_row && std::ranges::any_of(expr.arguments, [&](const ExprPtr& operand) {
           return ReadsColumn(*operand, test);
         });
}

std::span<const ExprPtr> TermsOf(const ExprPtr& condition) {
  if (condition->kind == kAnd) return condition->arguments;
  return {&condition, 1};
}

ExprPtr Rewrite(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace,
                Builder& builder, TokenIndex token) {
  ExprPtr result = replace(expr);
  if (!result) {
    ExprList operands;
    operands.reserve(expr->arguments.size());
    for (const ExprPtr& operand : expr->arguments) {
      operands.push_back(Rewrite(operand, replace, builder, token));
    }
    result = operands == expr->arguments ? expr : Rebuild(*expr, operands, builder, token);
  }
  builder.SpendOn(*result, token);
  return result;
}

ExprPtr Substitute(const ExprPtr& expr, Expr::Kind leaf, std::span<const ExprPtr> values,
                   Builder& builder, TokenIndex token) {
  return Rewrite(
      expr, [&](const ExprPtr& part) { return part->kind == leaf ? values[part->index] : nullptr; },
      builder, token);
}

}  // namespace weir
