// Puts typed expressions together: gives literals their types, chooses overloads and adds casts.
#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/arena.h"
#include "core/expressions/logic.h"
#include "queries/bind/overloads.h"
#include "queries/parse/syntax.h"
#include "queries/shared/function_catalog.h"

namespace weir {

struct Operation;

// An expression on its way to the place where it is used. A literal stays text until then, and is
// read straight into the type that is wanted there.
struct Operand {
  static Operand Of(ExprPtr expr, TokenIndex token) {
    const Type type = expr->type;
    return {std::move(expr), type, token};
  }
  bool is_constant() const { return !expr || expr->kind == Expr::Kind::kConstant; }

  ExprPtr expr;  // Null for a literal.
  Type type;
  TokenIndex token = 0;
  std::string_view literal;
};
using Operands = absl::InlinedVector<Operand, 3>;

// Serves one statement. Its errors have a place.
class Builder {
 public:
  Builder(const Tokens& tokens, Overloads& overloads, const FunctionCatalog& functions)
      : tokens_(tokens), overloads_(overloads), functions_(functions) {}

  const Tokens& tokens() const { return tokens_; }
  Overloads& overloads() const { return overloads_; }
  const FunctionCatalog& functions() const { return functions_; }

  // The number or string at a token.
  Operand Literal(TokenIndex token, bool negative);

  // Throws if there is no such cast, or if a literal is not a value of the type.
  ExprPtr Cast(const Operand& operand, Type type, CastContext context = CastContext::kImplicit);
  // With its own type, which is text if it is unknown.
  ExprPtr Settle(const Operand& operand);
  // Throws unless it is a constant that casts to the type. `what` is what the error calls it.
  Value Constant(const Operand& operand, Type type, std::string_view what,
                 CastContext context = CastContext::kImplicit);
  // `construct` is what errors call the place of use: "WHERE", "CASE".
  ExprPtr Condition(const Operand& operand, std::string_view construct);
  Type CommonType(std::span<const Operand> operands, std::string_view construct) const;

  Signature Resolve(std::string_view name, std::span<const Type> types, TokenIndex token);
  // Of a function or an operator.
  ExprPtr Call(std::string_view name, std::span<const Operand> operands, TokenIndex token);
  ExprPtr Call(std::string_view name, const Operand& left, const Operand& right, TokenIndex token);
  // Of elements that already have their type.
  ExprPtr Array(Type element, ExprList elements, TokenIndex token);

  // Counts work against the statement's allowance, since inlining can multiply it.
  void Spend(size_t steps, TokenIndex token);
  // One step, or more for a large constant.
  void SpendOn(const Operand& operand);
  void SpendOn(const Expr& expr, TokenIndex token);
  // For comparing something with each item of a list.
  void SpendOnSearch(size_t items, TokenIndex token);

  void NoteOperation(std::shared_ptr<Operation> operation) {
    operations_.push_back(std::move(operation));
  }
  // In the order in which they were noted.
  std::span<const std::shared_ptr<Operation>> operations() const { return operations_; }

  // Whether two parts of the statement may read one subquery, and so must see the same rows.
  bool rereads() const { return rereads_; }
  void set_rereads(bool rereads) { rereads_ = rereads; }

  void NoteCall(const SqlFunction& function) { calls_.push_back(&function); }
  // The SQL functions that were noted, each once.
  SqlFunctions Calls() const;

 private:
  ExprPtr ReadLiteral(std::string_view text, Type type);

  Tokens tokens_;
  Overloads& overloads_;
  const FunctionCatalog& functions_;
  SqlFunctions calls_;
  absl::InlinedVector<std::shared_ptr<Operation>, 2> operations_;
  Arena arena_;
  size_t spent_ = 0;
  bool rereads_ = false;
};

ExprPtr MakeNull(Type type);
// The same value, with no modifier in its type. A cast would rightly leave it as it is.
ExprPtr DropModifier(const ExprPtr& expr);
// A call of "not" or "is null".
ExprPtr MakeNot(ExprPtr condition);
ExprPtr MakeIsNull(ExprPtr value);

}  // namespace weir
