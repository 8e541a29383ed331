#include "queries/bind/inlining.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/expressions/cast.h"
#include "queries/bind/patterns.h"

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

class Inliner {
 public:
  Inliner(Builder& builder, TokenIndex token) : builder_(builder), token_(token) {}

  ExprPtr Substitute(const ExprPtr& expr, const ExprList& arguments) {
    ExprPtr result = expr->kind == kParameter ? arguments[expr->index] : expr;
    if (!expr->arguments.empty()) {
      ExprList operands;
      operands.reserve(expr->arguments.size());
      for (const ExprPtr& operand : expr->arguments) {
        operands.push_back(Substitute(operand, arguments));
      }
      result = Rebuild(*expr, std::move(operands));
    }
    builder_.SpendOn(Operand::Of(result, token_));
    return result;
  }

  // As Substitute, but NULL if any argument is.
  ExprPtr SubstituteStrictly(const ExprPtr& body, const ExprList& arguments) {
    if (std::ranges::any_of(arguments, IsNullConstant)) return MakeNull(body->type);
    ExprPtr value = Substitute(body, arguments);
    ExprList tests;
    ExprList nulled = arguments;
    for (ExprPtr& argument : nulled) {
      if (argument->kind == kConstant) continue;
      tests.push_back(MakeIsNull(argument));
      argument = MakeNull(argument->type);
    }
    // Most bodies give NULL for NULL by themselves. Where one argument varies, folding shows it.
    if (tests.empty() || (tests.size() == 1 && IsNullConstant(Substitute(body, nulled)))) {
      return value;
    }
    return NullWhere(Connect(kOr, std::move(tests)), value);
  }

 private:
  // A node like `old`, in the form that the binder gives it when these operands are written out.
  ExprPtr Rebuild(const Expr& old, ExprList operands) {
    if (old.kind == kAnd || old.kind == kOr) {
      for (const ExprPtr& term : operands) {
        if (term->kind == old.kind) builder_.Spend(term->arguments.size(), token_);
      }
      return Connect(old.kind, std::move(operands));
    }
    if (old.IsCallOf("::") && old.type.id == TypeId::kRegex) {
      return MakeCast(operands.front(), old.type, CastContext::kImplicit);
    }
    if ((old.kind == kAny || old.kind == kAll) && PatternType(old.function->doc.name)) {
      if (std::optional<ExprList> terms = ListElements(*operands[1])) {
        builder_.Spend(terms->size(), token_);
        for (ExprPtr& term : *terms) term = MakeCall(*old.function, old.type, {operands[0], term});
        return Connect(old.kind == kAny ? kOr : kAnd, std::move(*terms));
      }
    }
    return MakeNode(old.kind, old.type, std::move(operands), old.function);
  }

  Builder& builder_;
  TokenIndex token_;
};

}  // namespace

ExprPtr Inline(const SqlFunction& function, const ExprList& arguments, Builder& builder,
               TokenIndex token) {
  Inliner inliner(builder, token);
  try {
    return function.strict ? inliner.SubstituteStrictly(function.body, arguments)
                           : inliner.Substitute(function.body, arguments);
  } catch (const Error& error) {
    if (error.code() != sqlstate::kTooComplex) throw;
    throw error.Hint("a function's body counts in full at each call, and an argument at each use");
  }
}

}  // namespace weir
