// Binds tests to the few forms that filters are compiled from: flat AND and OR, "not", "is null",
// calls of comparisons, and ANY or ALL of one over an array.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "queries/bind/expression_binder.h"
#include "queries/bind/patterns.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using Syntax = syntax::Expr::Kind;
using enum Expr::Kind;

ExprPtr NegateIf(bool negated, ExprPtr condition) {
  return negated ? MakeNot(std::move(condition)) : condition;
}

void RequireCondition(std::string_view op, Type result) {
  if (result.id == TypeId::kBool) return;
  throw Error(sqlstate::kTypeMismatch,
              fmt::format("operator {} must give boolean here, not {}", op, ToString(result)));
}

}  // namespace

ExprPtr ExpressionBinder::BindOperator(const syntax::Expr& expr) {
  if (expr.arguments.size() == 2 && expr.arguments[0].kind == Syntax::kRow) {
    const Operands left = BindFields(expr.arguments[0]);
    return CompareRows(expr.name, left, BindFieldsLike(left, expr.arguments[1]), expr.token);
  }
  return builder_.Call(expr.name, BindAll(expr.arguments), expr.token);
}

ExprPtr ExpressionBinder::BindConnective(const syntax::Expr& expr) {
  ExprList terms;
  terms.reserve(expr.arguments.size());
  BindTerms(expr, terms);
  return Connect(expr.kind == Syntax::kAnd ? kAnd : kOr, std::move(terms));
}

void ExpressionBinder::BindTerms(const syntax::Expr& expr, ExprList& terms) {
  for (const syntax::Expr& term : expr.arguments) {
    if (term.kind == expr.kind) {
      BindTerms(term, terms);
    } else {
      terms.push_back(builder_.Condition(Bind(term), expr.kind == Syntax::kAnd ? "AND" : "OR"));
    }
  }
}

ExprPtr ExpressionBinder::BindNullTest(const syntax::Expr& test) {
  ExprList terms;
  for (const Operand& field : BindFields(test.arguments[0])) {
    terms.push_back(NegateIf(test.negated, MakeIsNull(builder_.Settle(field))));
  }
  return Connect(kAnd, std::move(terms));
}

ExprPtr ExpressionBinder::BindTruthTest(const syntax::Expr& test) {
  ExprPtr value = builder_.Condition(Bind(test.arguments[0]), "IS");
  if (test.kind == Syntax::kIsUnknown) return NegateIf(test.negated, MakeIsNull(std::move(value)));
  const bool is_false = test.kind == Syntax::kIsFalse;
  return NegateIf(test.negated != is_false,
                  MakeNode(kCoalesce, TypeId::kBool, {std::move(value), MakeBool(is_false)}));
}

ExprPtr ExpressionBinder::BindDistinct(const syntax::Expr& test) {
  const Operands left = BindFields(test.arguments[0]);
  const Operands right = BindFieldsLike(left, test.arguments[1]);
  ExprList terms;
  for (size_t i = 0; i < left.size(); ++i) {
    terms.push_back(CallAsEquality("is distinct from", left[i], right[i], test.token));
  }
  return NegateIf(test.negated, Connect(kOr, std::move(terms)));
}

ExprPtr ExpressionBinder::BindBetween(const syntax::Expr& test) {
  const Operands value = BindFields(test.arguments[0]);
  const Operands first = BindFieldsLike(value, test.arguments[1]);
  const Operands second = BindFieldsLike(value, test.arguments[2]);
  const auto within = [&](const Operands& low, const Operands& high) {
    ExprList bounds;
    bounds.push_back(CompareRows(test.negated ? "<" : ">=", value, low, test.token));
    bounds.push_back(CompareRows(test.negated ? ">" : "<=", value, high, test.token));
    return Connect(test.negated ? kOr : kAnd, std::move(bounds));
  };
  if (test.kind == Syntax::kBetween) return within(first, second);
  return Connect(test.negated ? kAnd : kOr, {within(first, second), within(second, first)});
}

ExprPtr ExpressionBinder::BindIn(const syntax::Expr& test) {
  const std::string_view op = test.name;
  const Operands value = BindFields(test.arguments[0]);
  ExprList terms;
  Operands constants;
  constants.reserve(test.arguments.size() - 1);
  std::optional<Type> common = value[0].type;
  for (const syntax::Expr& item : std::span(test.arguments).subspan(1)) {
    Operands fields = BindFieldsLike(value, item);
    if (fields.size() == 1 && fields[0].is_constant()) {
      if (common) common = Unify(*common, fields[0].type);
      constants.push_back(std::move(fields[0]));
    } else {
      terms.push_back(CompareRows(op, value, fields, test.token));
    }
  }

  // As in PostgreSQL, two or more constants take a common type with the value, if they can.
  if (constants.size() > 1 && common && common->id != TypeId::kArray) {
    const Type type = common->id == TypeId::kUnknown ? TypeId::kText : *common;
    const Operand array =
        Operand::Of(builder_.Array(type, CastAll(constants, type), test.token), test.token);
    terms.insert(terms.begin(),
                 Quantify(test.negated ? kAll : kAny, op, value[0], array, test.token));
  } else {
    for (const Operand& item : constants) terms.push_back(Compare(op, value[0], item, test.token));
  }
  return Connect(test.negated ? kAnd : kOr, std::move(terms));
}

ExprPtr ExpressionBinder::BindQuantified(const syntax::Expr& test) {
  const Operand value = Bind(test.arguments[0]);
  const Operand array = Bind(test.arguments[1]);
  if (array.type.id != TypeId::kArray && array.type.id != TypeId::kUnknown) {
    throw Error(sqlstate::kTypeMismatch,
                fmt::format("ANY and ALL need an array, not {}", ToString(array.type)))
        .At(PlaceOf(test.arguments[1]))
        .Hint(array.type.id == TypeId::kJsonb
                  ? "to search a JSON array, write tags ? 'a' or ids @> '7'"
                  : "write ARRAY[a, b], or use IN (a, b)");
  }
  const bool any = test.kind == Syntax::kAny;
  // Each pattern is then compiled once, and can be indexed.
  if (const std::optional<TypeId> type = PatternType(test.name)) {
    const ExprPtr list =
        array.type.id == TypeId::kArray ? array.expr : builder_.Cast(array, Type::ArrayOf(*type));
    if (const std::optional<ExprList> patterns = ListElements(*list)) {
      builder_.Spend(patterns->size(), test.token);
      ExprList terms;
      for (const ExprPtr& pattern : *patterns) {
        terms.push_back(Compare(test.name, value, Operand::Of(pattern, array.token), test.token));
      }
      return Connect(any ? kOr : kAnd, std::move(terms));
    }
  }
  return Quantify(any ? kAny : kAll, test.name, value, array, test.token);
}

ExprPtr ExpressionBinder::Quantify(Expr::Kind kind, std::string_view op, const Operand& value,
                                   const Operand& array, TokenIndex token) {
  const Signature signature =
      builder_.Resolve(op, std::array{value.type, array.type.Element()}, token);
  RequireCondition(op, signature.result);
  const Type element = signature.parameters[1];
  if (element.id == TypeId::kRegex || element.id == TypeId::kArray) {
    throw Unsupported(fmt::format("{} with ANY or ALL of this array", op),
                      builder_.tokens().place(token), "list the items, as in ARRAY[a, b]");
  }
  ExprList operands;
  operands.push_back(builder_.Cast(value, signature.parameters[0]));
  operands.push_back(builder_.Cast(array, Type::ArrayOf(element)));
  return MakeNode(kind, TypeId::kBool, std::move(operands), signature.function);
}

Operands ExpressionBinder::BindFields(const syntax::Expr& expr) {
  const bool row = expr.kind == Syntax::kRow && !expr.arguments.empty();
  return BindAll(row ? std::span(expr.arguments) : std::span(&expr, 1));
}

Operands ExpressionBinder::BindFieldsLike(const Operands& left, const syntax::Expr& right) {
  Operands fields = BindFields(right);
  if (fields.size() == left.size()) return fields;
  throw Error(sqlstate::kSyntax,
              fmt::format("cannot compare {} values with {}", left.size(), fields.size()))
      .At(PlaceOf(right))
      .Hint("rows must have the same number of fields");
}

ExprPtr ExpressionBinder::CompareRows(std::string_view op, const Operands& left,
                                      const Operands& right, TokenIndex token) {
  const auto compare = [&](std::string_view field_op, size_t i) {
    return Compare(field_op, left[i], right[i], token);
  };
  if (left.size() == 1) return compare(op, 0);
  if (op == "=" || op == "<>") {
    ExprList terms;
    for (size_t i = 0; i < left.size(); ++i) terms.push_back(compare(op, i));
    return Connect(op == "=" ? kAnd : kOr, std::move(terms));
  }
  if (op != "<" && op != "<=" && op != ">" && op != ">=") {
    throw Unsupported(fmt::format("operator {} on rows", op), builder_.tokens().place(token),
                      "rows take =, <>, <, <=, > and >=");
  }
  // The first pair of fields that differ decides.
  ExprPtr rest = compare(op, left.size() - 1);
  for (size_t i = left.size() - 1; i-- > 0;) {
    rest = Connect(kOr, {compare(op.substr(0, 1), i), Connect(kAnd, {compare("=", i), rest})});
  }
  return rest;
}

ExprPtr ExpressionBinder::Compare(std::string_view op, const Operand& left, const Operand& right,
                                  TokenIndex token) {
  ExprPtr comparison = builder_.Call(op, left, right, token);
  RequireCondition(op, comparison->type);
  return comparison;
}

ExprPtr ExpressionBinder::CallAsEquality(std::string_view name, const Operand& left,
                                         const Operand& right, TokenIndex token) {
  const TypeList types = builder_.Resolve("=", std::array{left.type, right.type}, token).parameters;
  return builder_.Call(name, Operand::Of(builder_.Cast(left, types[0]), left.token),
                       Operand::Of(builder_.Cast(right, types[1]), right.token), token);
}

}  // namespace weir
