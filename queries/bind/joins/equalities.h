// The equalities among the terms of a join's condition, by which its rows are indexed.
#pragma once

#include <array>
#include <optional>

#include "queries/bind/builder.h"
#include "queries/bind/joins/terms.h"

namespace weir {

using Equality = std::array<ExprPtr, 2>;

// Two values that are equal and not NULL exactly where the term holds. Their types differ at most
// in the modifier.
std::optional<Equality> AsEquality(const Expr& term, Builder& builder, TokenIndex token);

// The same values, in one type.
void MakeAlike(std::span<ExprPtr> values);

// For x = y and x = 5, adds y = 5; and likewise for IN with constants.
void AddImpliedTerms(ConditionTerms& terms, Builder& builder, TokenIndex token);

}  // namespace weir
