#include "queries/bind/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "core/expressions/cast.h"
#include "core/functions/registry.h"
#include "core/limits.h"
#include "core/types/array.h"
#include "core/types/codec.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// A constant costs as much as one more expression for each this many of its bytes.
constexpr size_t kBytesPerStep = 64;
// Most comparisons of expressions end at the first field.
constexpr size_t kComparisonsPerStep = 64;

// The narrowest of integer, bigint and numeric that holds a number as it is written.
TypeId TypeOfNumber(std::string_view text) {
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (stop != end || error != std::errc()) return TypeId::kNumeric;
  return std::in_range<int32_t>(value) ? TypeId::kInt32 : TypeId::kInt64;
}

bool IsZero(std::string_view number) {
  return number.find_first_not_of("0.") == number.find_first_of("eE");
}

// Whether a literal read as `to` has the value that it would get by a cast from its own type.
bool ReadsAs(Type own, Type to) {
  if (to.modifier != Type::kNoModifier) return false;
  return own.id == TypeId::kUnknown || (CategoryOf(to) == Category::kNumber && to.id >= own.id);
}

const Function& Only(std::string_view name) { return *Registry::Builtin().Overloads(name).front(); }

}  // namespace

Operand Builder::Literal(TokenIndex token, bool negative) {
  std::string_view text = tokens_.text(token);
  if (tokens_.kind(token) == Token::Kind::kString) {
    text = text.substr(1, text.size() - 2);
    if (text.find('\'') != std::string_view::npos) text = arena_.Copy(tokens_.Unquote(token));
    return {.token = token, .literal = text};
  }
  // Neither integers nor numerics have a negative zero.
  if (negative && !IsZero(text)) text = arena_.Copy("-" + std::string(text));
  return {.type = TypeOfNumber(text), .token = token, .literal = text};
}

ExprPtr Builder::ReadLiteral(std::string_view text, Type type) {
  if (type.id != TypeId::kUnknown && type.id != TypeId::kRegex) {
    if (const RowResult<Datum> datum = ParseDatum(text, type, arena_)) {
      return MakeConstant(Value(*datum), type);
    }
  }
  // A cast compiles a pattern, and knows how to say what is wrong with a literal.
  ExprPtr unknown = MakeConstant(Value::Of(text), TypeId::kUnknown);
  if (type.id == TypeId::kUnknown) return unknown;
  return MakeCast(std::move(unknown), type, CastContext::kImplicit);
}

ExprPtr Builder::Cast(const Operand& operand, Type type, CastContext context) {
  try {
    if (!operand.expr && ReadsAs(operand.type, type)) return ReadLiteral(operand.literal, type);
    ExprPtr expr = operand.expr ? operand.expr : ReadLiteral(operand.literal, operand.type);
    if (expr->type.WithoutModifier() == type) return expr;
    if (!CanCast(expr->type, type, context)) {
      throw Error(sqlstate::kCannotCast,
                  fmt::format("cannot cast type {} to {}", ToString(expr->type), ToString(type)))
          .Hint(context == CastContext::kExplicit
                    ? "every type can be cast to text, and text to every type"
                    : fmt::format("write the cast, as in (...)::{}", ToString(type)));
    }
    return MakeCast(std::move(expr), type, context);
  } catch (const Error& error) {
    throw error.At(tokens_.place(operand.token));
  }
}

ExprPtr Builder::Settle(const Operand& operand) {
  return Cast(operand,
              operand.type.id == TypeId::kUnknown ? TypeId::kText : operand.type.WithoutModifier());
}

Value Builder::Constant(const Operand& operand, Type type, std::string_view what,
                        CastContext context) {
  const ExprPtr expr = Cast(operand, type, context);
  if (expr->kind == Expr::Kind::kConstant) return expr->value;
  const Place place = tokens_.place(operand.token);
  if (!expr->reads_row) {
    throw Error(sqlstate::kInvalidParameter, fmt::format("computing {} fails", what))
        .At(place)
        .Hint("write its value");
  }
  throw Error(sqlstate::kInvalidColumnReference, fmt::format("{} must not contain variables", what))
      .At(place)
      .Hint("write a constant");
}

ExprPtr Builder::Condition(const Operand& operand, std::string_view construct) {
  if (operand.type.id == TypeId::kBool) return operand.expr;
  if (operand.type.id == TypeId::kUnknown) return Cast(operand, TypeId::kBool);
  throw Error(sqlstate::kTypeMismatch,
              fmt::format("argument of {} must be type boolean, not type {}", construct,
                          ToString(operand.type)))
      .At(tokens_.place(operand.token))
      .Hint("compare it with something, or test it with IS NOT NULL");
}

Type Builder::CommonType(std::span<const Operand> operands, std::string_view construct) const {
  Type type;
  for (const Operand& operand : operands) {
    const std::optional<Type> unified = Unify(type, operand.type);
    if (!unified) {
      throw Error(sqlstate::kTypeMismatch,
                  fmt::format("{} types {} and {} cannot be matched", construct, ToString(type),
                              ToString(operand.type)))
          .At(tokens_.place(operand.token))
          .Hint("cast one of them to the other's type");
    }
    type = *unified;
  }
  return type.id == TypeId::kUnknown ? TypeId::kText : type;
}

Signature Builder::Resolve(std::string_view name, std::span<const Type> types, TokenIndex token) {
  try {
    return overloads_.Resolve(name, types);
  } catch (const Error& error) {
    throw error.At(tokens_.place(token));
  }
}

ExprPtr Builder::Call(std::string_view name, std::span<const Operand> operands, TokenIndex token) {
  TypeList types;
  for (const Operand& operand : operands) types.push_back(operand.type);
  const Signature signature = Resolve(name, types, token);
  ExprList arguments;
  for (size_t i = 0; i < operands.size(); ++i) {
    arguments.push_back(Cast(operands[i], signature.parameters[i]));
  }
  return MakeCall(*signature.function, signature.result, std::move(arguments));
}

ExprPtr Builder::Call(std::string_view name, const Operand& left, const Operand& right,
                      TokenIndex token) {
  return Call(name, std::array{left, right}, token);
}

ExprPtr Builder::Array(Type element, ExprList elements, TokenIndex token) {
  if (element.id == TypeId::kArray) {
    throw Unsupported("an array of arrays", tokens_.place(token), "use jsonb");
  }
  const Type type = Type::ArrayOf(element);
  absl::InlinedVector<Datum, 8> values;
  for (const ExprPtr& item : elements) {
    if (item->kind != Expr::Kind::kConstant) {
      return MakeCall(Only("array"), type, std::move(elements));
    }
    values.push_back(item->value.datum());
  }
  return MakeConstant(Value::Of(MakeArray(element.id, values, arena_)), type);
}

void Builder::Spend(size_t steps, TokenIndex token) {
  spent_ += steps;
  if (spent_ <= kMaxBindingSteps) return;
  throw Error(sqlstate::kTooComplex,
              "statement is too large once its subqueries and functions are inlined")
      .At(tokens_.place(token))
      .Hint("what reads a UNION ALL or VALUES counts once for each branch of it");
}

void Builder::SpendOn(const Operand& operand) {
  if (operand.expr) {
    SpendOn(*operand.expr, operand.token);
  } else {
    Spend(1 + (operand.literal.size() / kBytesPerStep), operand.token);
  }
}

void Builder::SpendOn(const Expr& expr, TokenIndex token) {
  Spend(1 + (expr.value.datum().bytes().size() / kBytesPerStep), token);
}

void Builder::SpendOnSearch(size_t items, TokenIndex token) {
  Spend(items / kComparisonsPerStep, token);
}

SqlFunctions Builder::Calls() const {
  SqlFunctions calls = calls_;
  std::ranges::sort(calls);
  return {calls.begin(), std::ranges::unique(calls).begin()};
}

ExprPtr MakeNull(Type type) { return MakeConstant(Value(Datum::Null(type.id)), type); }

ExprPtr DropModifier(const ExprPtr& expr) {
  const Type plain = expr->type.WithoutModifier();
  return expr->type == plain ? expr : MakeNode(Expr::Kind::kCoalesce, plain, {expr});
}

ExprPtr MakeNot(ExprPtr condition) {
  static const Function& negation = Only("not");
  return MakeCall(negation, TypeId::kBool, {std::move(condition)});
}

ExprPtr MakeIsNull(ExprPtr value) {
  static const Function& test = Only("is null");
  return MakeCall(test, TypeId::kBool, {std::move(value)});
}

}  // namespace weir
