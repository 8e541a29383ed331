#include "queries/bind/select/select_joins.h"

#include <utility>

#include "queries/bind/joins/nulls.h"
#include "queries/bind/rewriting.h"

namespace weir {
namespace {

constexpr size_t kUsualTerms = 12;

// A bound on now() then goes where its time does.
void ForgetNow(ConditionTerm& term, const JoinContext& context) {
  if (!context.now || !term.columns.Has(context.now->column)) return;
  const auto columns = term.columns.List();
  if (columns.size() != 2)
    throw MisplacedNow().At(context.builder.tokens().place(context.now->token));
  term.columns = ColumnSet::Range(columns[columns[0] == context.now->column ? 1 : 0], 1);
}

}  // namespace

void SubqueryJoin::ForEachExpr(absl::FunctionRef<void(ExprPtr&)> visit) {
  for (ConditionTerm& term : terms) {
    visit(term.expr);
    term.columns = ColumnSet::ReadBy(*term.expr);
  }
  for (ExprPtr& column : lateral) visit(column);
}

Side JoinAndFilter(JoinTree tree, std::vector<SubqueryJoin> joins, const ExprPtr& condition,
                   absl::FunctionRef<ColumnSet()> wanted, const JoinContext& context) {
  if (tree.leaf && joins.empty()) {
    if (condition) tree.leaf->Filter(condition, context.now);
    return std::move(*tree.leaf);
  }
  ColumnSet marks;
  for (SubqueryJoin& join : joins) {
    if (join.kind == JoinKind::kMark) marks.Add(join.mark);
    tree = JoinTree::Join(join.kind, std::move(tree), JoinTree::Leaf(std::move(join.side)),
                          std::move(join.terms), join.token, join.mark);
    tree.of_expression = true;
  }
  ConditionTerms terms;
  terms.reserve(kUsualTerms);
  for (const ExprPtr& term : condition ? TermsOf(condition) : std::span<const ExprPtr>()) {
    const bool reads_mark = !marks.empty() && ColumnSet::ReadBy(*term).Meets(marks);
    AddTerms(reads_mark ? WithoutUnknown(term) : term, terms);
  }
  for (ConditionTerm& term : terms) ForgetNow(term, context);
  return PlanJoins(std::move(tree), std::move(terms), wanted(), context);
}

}  // namespace weir
