// Compares expressions, searches them, and replaces parts of them.
#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>

#include "queries/bind/builder.h"

namespace weir {

bool SameValue(const Value& a, const Value& b);
bool SameExpr(const Expr& a, const Expr& b);
// The place in `list` of an expression that is the same as `expr`.
std::optional<uint32_t> FindSame(std::span<const ExprPtr> list, const Expr& expr, Builder& builder,
                                 TokenIndex token);

// Whether `expr` reads a column whose number passes the test.
bool ReadsColumn(const Expr& expr, absl::FunctionRef<bool(uint32_t)> test);

// The terms that must all hold for `condition` to. They may be a view of `condition` itself.
std::span<const ExprPtr> TermsOf(const ExprPtr& condition);

// Offers `expr` to `replace`, and where that returns null, each of its operands in turn. The result
// is folded and flattened as if it had been written out at `token`.
ExprPtr Rewrite(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace,
                Builder& builder, TokenIndex token);

// `expr` with `values` in place of its leaves of one kind: columns, or parameters.
ExprPtr Substitute(const ExprPtr& expr, Expr::Kind leaf, std::span<const ExprPtr> values,
                   Builder& builder, TokenIndex token);

}  // namespace weir
