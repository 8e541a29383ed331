// Joins the rows of a SELECT to the subqueries in its expressions.
#pragma once

#include <vector>

#include "queries/bind/joins/join_tree.h"

namespace weir {

struct SubqueryJoin {
  // Visits what it reads of the SELECT's rows.
  void ForEachExpr(absl::FunctionRef<void(ExprPtr&)> visit);

  JoinKind kind = JoinKind::kLeft;
  Side side;
  ConditionTerms terms;
  ExprList lateral;  // The columns of `side.lateral`.
  uint32_t mark = 0;
  TokenIndex token = 0;
  bool before_groups = false;
};

// The rows of `tree` for which `condition` holds, if there is one. `wanted` is called only if there
// is any join.
Side JoinAndFilter(JoinTree tree, std::vector<SubqueryJoin> joins, const ExprPtr& condition,
                   absl::FunctionRef<ColumnSet()> wanted, const JoinContext& context);

}  // namespace weir
