#include "queries/bind/joins/join_tree.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "queries/bind/joins/equalities.h"
#include "queries/bind/joins/inline_joins.h"
#include "queries/bind/joins/join_order.h"
#include "queries/bind/joins/lookups.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/joins/stateful_joins.h"
#include "queries/bind/stateful/operations.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using Subtrees = absl::InlinedVector<JoinTree*, 4>;

void Append(ConditionTerms more, ConditionTerms& terms) {
  std::ranges::move(more, std::back_inserter(terms));
}

// An outer join need not make the rows that the terms above it would discard.
void Tighten(JoinTree& join, const ConditionTerms& terms) {
  if (join.kind != JoinKind::kLeft && join.kind != JoinKind::kFull) return;
  const auto needs = [&](const JoinTree& operand) {
    return std::ranges::any_of(terms, [&](const ConditionTerm& term) {
      return term.columns.Meets(operand.columns) && RejectsNulls(term.expr, operand.columns);
    });
  };
  const bool needs_left = join.kind == JoinKind::kLeft || needs(join.operands[0]);
  const bool needs_right = needs(join.operands[1]);
  if (!needs_left && !needs_right) return;
  if (!needs_left) std::swap(join.operands[0], join.operands[1]);
  join.kind = needs_left && needs_right ? JoinKind::kInner : JoinKind::kLeft;
}

// Gathers the operands and the terms of adjacent inner joins.
void Flatten(JoinTree& tree, ConditionTerms& terms, Subtrees& operands) {
  if (!tree.leaf) Tighten(tree, terms);
  if (tree.leaf || tree.kind != JoinKind::kInner) {
    operands.push_back(&tree);
    return;
  }
  Append(std::move(tree.terms), terms);
  for (JoinTree& operand : tree.operands) Flatten(operand, terms, operands);
}

// Where a term asks only that a mark be true, or false, the join can drop the other rows itself.
void UseMark(JoinTree& join, ConditionTerms& terms, const ColumnSet& wanted) {
  const auto reads = [&](const ConditionTerm& term) { return term.columns.Has(join.mark); };
  if (wanted.Has(join.mark) || std::ranges::count_if(terms, reads) != 1) return;
  const auto term = std::ranges::find_if(terms, reads);
  const bool negated = term->expr->IsCallOf("not");
  if ((negated ? term->expr->arguments.front() : term->expr)->kind != Expr::Kind::kColumn) return;
  join.kind = negated ? JoinKind::kAnti : JoinKind::kSemi;
  terms.erase(term);
}

// Takes from the join's own terms, and from those above it, what each operand can test alone.
std::array<ConditionTerms, 2> PushDown(JoinTree& join, ConditionTerms& above, Builder& builder) {
  if (join.kind == JoinKind::kFull) return {};
  const ColumnSet& left = join.operands[0].columns;
  const ColumnSet& right = join.operands[1].columns;
  std::array<ConditionTerms, 2> own = {TakeTerms(above, left), {}};
  if (join.kind == JoinKind::kSemi) Append(TakeTerms(join.terms, left), own[0]);

  // What holds for each pair that matches may be asked of the right.
  ConditionTerms of_matches = join.terms;
  for (const ConditionTerm& term : own[0]) {
    if (term.expr->reads_row) of_matches.push_back(term);
  }
  AddImpliedTerms(of_matches, builder, join.token);
  own[1] = TakeTerms(of_matches, right);
  TakeTerms(join.terms, right);
  return own;
}

void JoinTwo(Side& left, Side right, JoinRequest request, const JoinContext& context) {
  right.Settle();
  if (request.kind != JoinKind::kFull) {
    const Side::Role role = right.role();
    left.SettleFor(ColumnsOf(request.terms));
    if (role == Side::Role::kInline && MatchInline(left, right, request, context.depth)) return;
    if (role == Side::Role::kTable && left.role() == Side::Role::kStream) {
      LookUp(left, right, request);
      return;
    }
  }
  if (!right.lateral.empty()) {
    throw Unsupported("this use of a function that returns rows",
                      context.builder.tokens().place(request.token),
                      "under LEFT JOIN, EXISTS or IN, call one such function on the outer row");
  }
  JoinOuter(left, std::move(right), std::move(request));
}

void AddLateral(const JoinTree& tree, ColumnSet& columns) {
  if (tree.leaf) columns.Add(tree.leaf->lateral);
  for (const JoinTree& operand : tree.operands) AddLateral(operand, columns);
}

Side PlanOuter(JoinTree& join, ConditionTerms above, const ColumnSet& wanted,
               const JoinContext& context) {
  if (join.kind == JoinKind::kMark) {
    if (!(wanted | ColumnsOf(above)).Has(join.mark)) {
      return PlanJoins(std::move(join.operands[0]), std::move(above), wanted, context);
    }
    UseMark(join, above, wanted);
  }
  std::array<ConditionTerms, 2> own = PushDown(join, above, context.builder);
  JoinRequest request{join.kind,  std::move(join.terms), join.mark, wanted | ColumnsOf(above),
                      join.token, join.of_expression};
  ColumnSet read = request.wanted | ColumnsOf(request.terms);
  AddLateral(join.operands[1], read);
  Side left = PlanJoins(std::move(join.operands[0]), std::move(own[0]), read, context);
  Side right = PlanJoins(std::move(join.operands[1]), std::move(own[1]), read, context);
  JoinTwo(left, std::move(right), std::move(request), context);
  left.columns = join.columns;
  if (!above.empty()) left.Filter(AllOf(above), context.now);
  return left;
}

Side PlanOperand(JoinTree& tree, ConditionTerms terms, const ColumnSet& wanted,
                 const JoinContext& context) {
  if (!tree.leaf) return PlanOuter(tree, std::move(terms), wanted, context);
  if (!terms.empty()) tree.leaf->Filter(AllOf(terms), context.now);
  return std::move(*tree.leaf);
}

}  // namespace

JoinTree JoinTree::Leaf(Side side) {
  ColumnSet columns = side.columns;
  return {.leaf = std::make_unique<Side>(std::move(side)), .columns = std::move(columns)};
}

JoinTree JoinTree::Join(JoinKind kind, JoinTree left, JoinTree right, ConditionTerms terms,
                        TokenIndex token, uint32_t mark) {
  JoinTree join{.columns = left.columns,
                .kind = kind,
                .terms = std::move(terms),
                .mark = mark,
                .token = token};
  if (ShowsRight(kind)) join.columns.Add(right.columns);
  if (kind == JoinKind::kMark) join.columns.Add(mark);
  join.operands.reserve(2);
  join.operands.push_back(std::move(left));
  join.operands.push_back(std::move(right));
  return join;
}

bool JoinTree::IsInline() const {
  return leaf ? leaf->role() == Side::Role::kInline
              : std::ranges::all_of(operands, &JoinTree::IsInline);
}

Side PlanJoins(JoinTree tree, ConditionTerms terms, const ColumnSet& wanted,
               const JoinContext& context) {
  Subtrees operands;
  Flatten(tree, terms, operands);
  if (operands.size() == 1) return PlanOperand(tree, std::move(terms), wanted, context);

  AddImpliedTerms(terms, context.builder, tree.token);
  absl::InlinedVector<ConditionTerms, 2> own;
  for (const JoinTree* operand : operands) own.push_back(TakeTerms(terms, operand->columns));
  ColumnSet read = wanted | ColumnsOf(terms);
  AddLateral(tree, read);
  std::vector<Side> sides;
  sides.reserve(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    sides.push_back(PlanOperand(*operands[i], std::move(own[i]), read, context));
  }
  return JoinAll(std::move(sides), std::move(terms), wanted, context, tree.token);
}

}  // namespace weir
