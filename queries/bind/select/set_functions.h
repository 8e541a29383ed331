// Functions that return rows, such as unnest and jsonb_each. Each column of one is an array to
// unnest.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "queries/bind/expression_binder.h"
#include "queries/bind/joins/side.h"
#include "queries/bind/select/relation.h"

namespace weir {

bool IsSetFunction(std::string_view name);

// The array for a call in a select list. Throws if the function has several columns.
ExprPtr BindSetCall(const syntax::Expr& call, ExpressionBinder& binder);

// The rows of a call in FROM, whose arguments may read the columns of `outer`.
Relation BindSetTable(const syntax::Table& table, SelectBinder& selects, const Scope* outer);

struct BoundSet {
  ExprPtr array;
  uint32_t column = 0;  // That stands for its elements.
  TokenIndex token = 0;
  bool before_groups = false;
};

// As in PostgreSQL, the sets run side by side, and those that read others run after them.
void ExpandSets(Side& side, std::vector<BoundSet> sets);

}  // namespace weir
