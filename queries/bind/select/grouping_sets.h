// Binds GROUP BY, and checks the rest of a SELECT against it.
#pragma once

#include "queries/bind/select/calls.h"
#include "queries/bind/select/target_list.h"
#include "queries/bind/stateful/groups.h"

namespace weir {

// The keys and the sets. With no GROUP BY, there is one set, which is empty.
Grouping BindGroupBy(const syntax::SimpleSelect& select, TargetList& targets, Builder& builder);

// One bound of a tumbling or hopping window decides the other. So if only one is a key, this adds
// the other to each set that has it.
void AddImpliedBound(const Windowing& windows, Grouping& grouping);

void AddToEverySet(const ExprPtr& key, Grouping& grouping, Builder& builder);

// Makes expressions read the keys of groups in place of the columns of rows.
class Regrouper {
 public:
  // Gives the keys their columns, and the grouping its calls of grouping().
  Regrouper(Grouping& grouping, Calls& calls, const Scope& scope, Builder& builder);

  // These throw if the expression reads a column outside every key.
  void Regroup(ExprPtr& expr, TokenIndex token);
  // A whole column of the select list may also be a key that is constant.
  void RegroupTarget(ExprPtr& expr, TokenIndex token);

 private:
  // Null if `expr` is no key.
  ExprPtr AsKey(const ExprPtr& expr, TokenIndex token);
  Error NotGrouped(const Expr& column, TokenIndex token) const;

  const Grouping& grouping_;
  const Calls& calls_;
  const Scope& scope_;
  Builder& builder_;
};

}  // namespace weir
