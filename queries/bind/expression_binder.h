// Resolves the names and types of an expression. predicates.cc has the methods that bind tests,
// and select/subqueries.cc those that bind subqueries.
#pragma once

#include <span>
#include <string_view>

#include "queries/bind/builder.h"
#include "queries/bind/scope.h"
#include "queries/parse/syntax.h"

namespace weir {

class Calls;
class SelectBinder;

// Where an expression stands, and which calls that read more than one row it may have there.
struct Clause {
  std::string_view name;
  Calls* calls = nullptr;  // Collects them. Null if none is allowed.
  bool aggregates = false;
  bool over = false;
  bool now = false;
  bool sets = false;  // Functions that return rows.
};

// Cheap to copy.
class ExpressionBinder {
 public:
  ExpressionBinder(Builder& builder, SelectBinder& subqueries, const Scope& scope, Clause clause)
      : builder_(builder), subqueries_(subqueries), scope_(scope), clause_(clause) {}
  ExpressionBinder In(Clause clause) const { return {builder_, subqueries_, scope_, clause}; }

  Operand Bind(const syntax::Expr& expr);
  Operands BindAll(std::span<const syntax::Expr> exprs);

  Builder& builder() const { return builder_; }
  const Scope& scope() const { return scope_; }
  const Clause& clause() const { return clause_; }
  Place PlaceOf(const syntax::Expr& expr) const { return builder_.tokens().place(expr.token); }

 private:
  Operand BindUncounted(const syntax::Expr& expr);
  ExprPtr BindCompound(const syntax::Expr& expr);
  // For the arms of a CASE or a COALESCE.
  ExpressionBinder WithoutSets() const;

  ExprPtr BindFunction(const syntax::Expr& call);
  // Null unless a SQL function has the name.
  ExprPtr BindSqlFunction(const syntax::Expr& call);
  Operands BindIntervalParts(const syntax::Expr& call);
  ExprPtr BindCast(const syntax::Expr& cast);
  ExprPtr BindCase(const syntax::Expr& expr);
  ExprPtr BindCoalesce(const syntax::Expr& expr);
  ExprPtr BindNullIf(const syntax::Expr& expr);
  ExprPtr BindArray(const syntax::Expr& array);
  ExprPtr BindSubscript(const syntax::Expr& expr);
  ExprList CastAll(std::span<const Operand> operands, Type type,
                   CastContext context = CastContext::kImplicit);

  ExprPtr BindOperator(const syntax::Expr& expr);
  ExprPtr BindConnective(const syntax::Expr& expr);
  void BindTerms(const syntax::Expr& expr, ExprList& terms);
  ExprPtr BindNullTest(const syntax::Expr& test);
  ExprPtr BindTruthTest(const syntax::Expr& test);
  ExprPtr BindDistinct(const syntax::Expr& test);
  ExprPtr BindBetween(const syntax::Expr& test);
  ExprPtr BindIn(const syntax::Expr& test);
  ExprPtr BindQuantified(const syntax::Expr& test);

  ExprPtr BindScalarSubquery(const syntax::Expr& expr);
  ExprPtr BindExists(const syntax::Expr& test);
  ExprPtr BindQuantifiedSubquery(const syntax::Expr& test);

  // The fields of a row, or else the one value.
  Operands BindFields(const syntax::Expr& expr);
  // As many of them as `left` has.
  Operands BindFieldsLike(const Operands& left, const syntax::Expr& right);
  ExprPtr CompareRows(std::string_view op, const Operands& left, const Operands& right,
                      TokenIndex token);
  ExprPtr Compare(std::string_view op, const Operand& left, const Operand& right, TokenIndex token);
  // A call of `name` on two operands, cast as = would cast them.
  ExprPtr CallAsEquality(std::string_view name, const Operand& left, const Operand& right,
                         TokenIndex token);
  ExprPtr Quantify(Expr::Kind kind, std::string_view op, const Operand& value, const Operand& array,
                   TokenIndex token);

  Builder& builder_;
  SelectBinder& subqueries_;
  const Scope& scope_;
  Clause clause_;
};

}  // namespace weir
