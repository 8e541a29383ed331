#include "queries/bind/joins/equalities.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/type_rules.h"

namespace weir {
namespace {

using enum Expr::Kind;

bool HasAlikeOperands(const Expr& call) {
  return IsSameType(call.arguments[0]->type, call.arguments[1]->type);
}

// Which operand of `term` it tests for being one of some constants.
std::optional<size_t> SubjectOf(const Expr& term) {
  if ((term.kind != kCall && term.kind != kAny) || term.function->doc.name != "=") return {};
  if (term.arguments[1]->kind == kConstant) return 0;
  if (term.kind == kCall && term.arguments[0]->kind == kConstant) return 1;
  return std::nullopt;
}

}  // namespace

std::optional<Equality> AsEquality(const Expr& term, Builder& builder, TokenIndex token) {
  if (term.IsCallOf("=") && HasAlikeOperands(term)) {
    return Equality{term.arguments[0], term.arguments[1]};
  }
  if (!term.IsCallOf("not")) return std::nullopt;
  const Expr& test = *term.arguments.front();
  if (!test.IsCallOf("is distinct from") || !HasAlikeOperands(test) ||
      test.arguments[0]->type.id == TypeId::kArray) {
    return std::nullopt;
  }
  // Within arrays, NULL equals NULL.
  const Type type = test.arguments[0]->type.WithoutModifier();
  return Equality{builder.Array(type, {test.arguments[0]}, token),
                  builder.Array(type, {test.arguments[1]}, token)};
}

void MakeAlike(std::span<ExprPtr> values) {
  const Type type = values.front()->type;
  if (std::ranges::all_of(values, [&](const ExprPtr& value) { return value->type == type; }))
    return;
  for (ExprPtr& value : values) value = DropModifier(value);
}

void AddImpliedTerms(ConditionTerms& terms, Builder& builder, TokenIndex token) {
  absl::InlinedVector<const Expr*, 4> links;
  for (const ConditionTerm& term : terms) {
    const Expr& link = *term.expr;
    if (link.IsCallOf("=") && link.arguments[0]->reads_row && link.arguments[1]->reads_row &&
        HasAlikeOperands(link)) {
      links.push_back(&link);
    }
  }
  // Each term that is added has its turn too.
  for (size_t i = 0; i < terms.size() && !links.empty(); ++i) {
    const ExprPtr test = terms[i].expr;
    const std::optional<size_t> subject = SubjectOf(*test);
    if (!subject) continue;
    builder.SpendOnSearch(links.size(), token);
    for (const Expr* link : links) {
      for (const size_t end : {0, 1}) {
        if (!SameExpr(*link->arguments[end], *test->arguments[*subject])) continue;
        ExprList operands = test->arguments;
        operands[*subject] = link->arguments[1 - end];
        const ExprPtr implied =
            MakeNode(test->kind, test->type, std::move(operands), test->function);
        builder.Spend(terms.size(), token);
        const auto same = [&](const ConditionTerm& term) { return SameExpr(*term.expr, *implied); };
        if (std::ranges::none_of(terms, same)) AddTerms(implied, terms);
      }
    }
  }
}

}  // namespace weir
