#include "queries/bind/inlining.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"

namespace weir {
namespace {

using enum Expr::Kind;

bool IsNullConstant(const ExprPtr& expr) {
  return expr->kind == kConstant && expr->value.is_null();
}

// `value`, or NULL where `missing` is true. A condition stays in terms of AND and OR, which an
// index sees through.
ExprPtr NullWhere(const ExprPtr& missing, const ExprPtr& value) {
  const ExprPtr null = MakeNull(value->type);
  if (value->type.id != TypeId::kBool) return MakeNode(kCase, value->type, {missing, null, value});
  return Connect(kOr, {Connect(kAnd, {MakeNot(missing), value}), Connect(kAnd, {missing, null})});
}

// As Substitute, but NULL if any argument is.
ExprPtr SubstituteStrictly(const ExprPtr& body, const ExprList& arguments, Builder& builder,
                           TokenIndex token) {
  if (std::ranges::any_of(arguments, IsNullConstant)) return MakeNull(body->type);
  ExprPtr value = Substitute(body, kParameter, arguments, builder, token);
  ExprList tests;
  ExprList nulled = arguments;
  for (ExprPtr& argument : nulled) {
    if (argument->kind == kConstant) continue;
    tests.push_back(MakeIsNull(argument));
    argument = MakeNull(argument->type);
  }
  // Most bodies give NULL for NULL by themselves. Where one argument varies, folding shows it.
  if (tests.empty() ||
      (tests.size() == 1 && IsNullConstant(Substitute(body, kParameter, nulled, builder, token)))) {
    return value;
  }
  return NullWhere(Connect(kOr, std::move(tests)), value);
}

}  // namespace

ExprPtr Inline(const SqlFunction& function, const ExprList& arguments, Builder& builder,
               TokenIndex token) {
  try {
    return function.strict ? SubstituteStrictly(function.body, arguments, builder, token)
                           : Substitute(function.body, kParameter, arguments, builder, token);
  } catch (const Error& error) {
    if (error.code() != sqlstate::kTooComplex) throw;
    throw error.Hint("a function's body counts in full at each call, and an argument at each use");
  }
}

}  // namespace weir
