// The joins of one SELECT as they are written: those of its FROM, and one for each subquery in an
// expression. Planning them puts each term as early as it can go, and chooses the operators.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "queries/bind/joins/side.h"

namespace weir {

struct JoinTree {
  static JoinTree Leaf(Side side);
  // For a kMark, `mark` is the column that says whether a row has a match.
  static JoinTree Join(JoinKind kind, JoinTree left, JoinTree right, ConditionTerms terms,
                       TokenIndex token, uint32_t mark = 0);

  // Whether all of its rows follow from constants and outer columns.
  bool IsInline() const;

  std::unique_ptr<Side> leaf;  // Null for a join.
  ColumnSet columns;
  JoinKind kind = JoinKind::kInner;
  std::vector<JoinTree> operands;  // The left and the right.
  ConditionTerms terms;
  uint32_t mark = 0;
  TokenIndex token = 0;
  bool of_expression = false;  // It is for a subquery, whose answer a row may not need.
};

// What is asked of a join of two sides.
struct JoinRequest {
  JoinKind kind = JoinKind::kInner;
  ConditionTerms terms;
  uint32_t mark = 0;
  ColumnSet wanted;  // The columns that something after the join reads.
  TokenIndex token = 0;
  bool of_expression = false;
};

// Of the SELECT that the joins are in.
struct JoinContext {
  Builder& builder;
  uint32_t depth = 0;
  std::optional<Now> now;  // A term that reads it reads just one other column, and lists only that.
};

// The rows of the tree for which the terms hold, with at least the wanted columns.
Side PlanJoins(JoinTree tree, ConditionTerms terms, const ColumnSet& wanted,
               const JoinContext& context);

}  // namespace weir
