// Columns that a subquery reads of a SELECT around it. Each SELECT numbers its own columns, so
// within the subquery such a column is a kParameter, which says the column and how deep its SELECT
// is nested. Joining the subquery to that SELECT puts the column back.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// An expression of the SELECT at `depth`, which counts from 1, as its subqueries see it.
ExprPtr AsOuter(const ExprPtr& value, uint32_t depth);

// Whether it reads a column of any SELECT around its own.
bool ReadsOuter(const Expr& expr);
// What the branches, and all that they read, read of the SELECT at `depth`, as columns of that.
ExprList OuterColumnsOf(std::span<const Branch> branches, uint32_t depth, Builder& builder,
                        TokenIndex token);

// Gives the value for a column of this number and type.
using ColumnValues = absl::FunctionRef<ExprPtr(uint32_t, Type)>;

// `expr` with values in place of its own columns, and of those of the SELECT at `depth`.
ExprPtr Relocate(const ExprPtr& expr, ColumnValues own, uint32_t depth, ColumnValues outer,
                 Builder& builder, TokenIndex token);
// `expr` in the terms of the SELECT at `depth`, where its own columns are numbered from `first`.
ExprPtr MoveOut(const ExprPtr& expr, uint32_t first, uint32_t depth, Builder& builder,
                TokenIndex token);

}  // namespace weir
