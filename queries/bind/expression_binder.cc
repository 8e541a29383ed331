#include "queries/bind/expression_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/functions/registry.h"
#include "queries/bind/inlining.h"
#include "queries/bind/select/calls.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/type_names.h"
#include "queries/bind/type_rules.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using Syntax = syntax::Expr::Kind;

}  // namespace

Operand ExpressionBinder::Bind(const syntax::Expr& expr) {
  Operand operand = BindUncounted(expr);
  builder_.SpendOn(operand);
  return operand;
}

Operands ExpressionBinder::BindAll(std::span<const syntax::Expr> exprs) {
  Operands operands;
  operands.reserve(exprs.size());
  for (const syntax::Expr& expr : exprs) operands.push_back(Bind(expr));
  return operands;
}

Operand ExpressionBinder::BindUncounted(const syntax::Expr& expr) {
  switch (expr.kind) {
    case Syntax::kLiteral:
      return builder_.Literal(expr.token, expr.negated);
    case Syntax::kString:
      return {.token = expr.token, .literal = expr.name};
    case Syntax::kInteger:
      return {.type = TypeId::kInt32, .token = expr.token, .literal = expr.name};
    case Syntax::kColumn: {
      ExprPtr column = scope_.Resolve(expr, builder_.tokens());
      if (clause_.aggregates) clause_.calls->NoteColumn(*column, expr.token);
      return Operand::Of(std::move(column), expr.token);
    }
    case Syntax::kParameter:
      return Operand::Of(scope_.Parameter(expr, builder_.tokens()), expr.token);
    default:
      break;
  }
  try {
    return Operand::Of(BindCompound(expr), expr.token);
  } catch (const Error& error) {
    if (error.place()) throw;
    throw error.At(PlaceOf(expr));
  }
}

ExprPtr ExpressionBinder::BindCompound(const syntax::Expr& expr) {
  switch (expr.kind) {
    case Syntax::kBool:
      return MakeBool(expr.name == "true");
    case Syntax::kNull:
      return MakeNull(TypeId::kUnknown);
    case Syntax::kOperator:
      return BindOperator(expr);
    case Syntax::kFunction:
      return BindFunction(expr);
    case Syntax::kGrouping:
      return Calls::Bind(expr, *this);
    case Syntax::kCast:
      return BindCast(expr);
    case Syntax::kAnd:
    case Syntax::kOr:
      return BindConnective(expr);
    case Syntax::kNot:
      return MakeNot(builder_.Condition(Bind(expr.arguments[0]), "NOT"));
    case Syntax::kIsNull:
      return BindNullTest(expr);
    case Syntax::kIsTrue:
    case Syntax::kIsFalse:
    case Syntax::kIsUnknown:
      return BindTruthTest(expr);
    case Syntax::kIsDistinct:
      return BindDistinct(expr);
    case Syntax::kBetween:
    case Syntax::kBetweenSymmetric:
      return BindBetween(expr);
    case Syntax::kIn:
      return BindIn(expr);
    case Syntax::kAny:
    case Syntax::kAll:
      return BindQuantified(expr);
    case Syntax::kCase:
    case Syntax::kSimpleCase:
      return WithoutSets().BindCase(expr);
    case Syntax::kCoalesce:
      return WithoutSets().BindCoalesce(expr);
    case Syntax::kExtreme:
      return BindCoalesce(expr);
    case Syntax::kNullIf:
      return BindNullIf(expr);
    case Syntax::kArray:
      return BindArray(expr);
    case Syntax::kSubscript:
    case Syntax::kSlice:
      return BindSubscript(expr);
    case Syntax::kSubquery:
      return BindScalarSubquery(expr);
    case Syntax::kExists:
      return BindExists(expr);
    case Syntax::kAnyRow:
    case Syntax::kAllRows:
      return BindQuantifiedSubquery(expr);
    case Syntax::kNamedArgument:
      throw Unsupported("a named argument", PlaceOf(expr), "only make_interval takes them");
    default:
      throw Unsupported("a row as a value", PlaceOf(expr),
                        "rows can be compared, as in (a, b) = (1, 2); otherwise name each column");
  }
}

ExpressionBinder ExpressionBinder::WithoutSets() const {
  Clause clause = clause_;
  if (std::exchange(clause.sets, false)) clause.name = "CASE or COALESCE";
  return In(clause);
}

ExprList ExpressionBinder::CastAll(std::span<const Operand> operands, Type type,
                                   CastContext context) {
  ExprList exprs;
  exprs.reserve(operands.size());
  for (const Operand& operand : operands) exprs.push_back(builder_.Cast(operand, type, context));
  return exprs;
}

ExprPtr ExpressionBinder::BindFunction(const syntax::Expr& call) {
  if (IsSetFunction(call.name)) return Calls::BindSet(call, *this);
  const auto overloads = Registry::Builtin().Overloads(call.name);
  if (overloads.empty() ? IsCallAcrossRows(call.name) : call.clauses != nullptr) {
    return Calls::Bind(call, *this);
  }
  if (overloads.empty()) {
    if (ExprPtr inlined = BindSqlFunction(call)) return inlined;
    if (std::optional<Error> refusal = RefuseFunction(call.name, PlaceOf(call)))
      throw std::move(*refusal);
  } else if (overloads.front()->doc.internal && call.qualifier.empty()) {
    throw Error(sqlstate::kUndefinedFunction, fmt::format("function {} does not exist", call.name));
  }
  Operands arguments =
      call.name == "make_interval" ? BindIntervalParts(call) : BindAll(call.arguments);
  // The name of a type casts to it: date(ts).
  if (overloads.empty() && arguments.size() == 1 && !call.clauses) {
    if (const std::optional<TypeId> type = FindType(call.name)) {
      return builder_.Cast(arguments[0], *type, CastContext::kExplicit);
    }
  }
  // PostgreSQL rounds only a numeric to places, but a fraction inferred from a file is a float. As
  // an overload, this would capture the integers too.
  if ((call.name == "round" || call.name == "trunc") && arguments.size() == 2 &&
      (arguments[0].type.id == TypeId::kFloat32 || arguments[0].type.id == TypeId::kFloat64)) {
    arguments[0] = Operand::Of(
        builder_.Cast(arguments[0], TypeId::kNumeric, CastContext::kExplicit), arguments[0].token);
  }
  try {
    return builder_.Call(call.name, arguments, call.token);
  } catch (const Error& error) {
    const std::string guess = DidYouMean(call.name, builder_.functions().Names());
    if (!overloads.empty() || guess.empty()) throw;
    throw error.Hint(guess);
  }
}

ExprPtr ExpressionBinder::BindSqlFunction(const syntax::Expr& call) {
  if (!call.qualifier.empty()) return nullptr;
  SqlFunctions functions = builder_.functions().Overloads(call.name);
  // A function that is being defined competes for the calls in its body, in place of any that it
  // replaces. Otherwise a recursive call would quietly reach some other definition.
  const SqlFunction* self = scope_.Outermost().function;
  if (self != nullptr && self->name == call.name) {
    const auto replaced = std::ranges::find_if(functions, [&](const SqlFunction* function) {
      return function->signature.parameters == self->signature.parameters;
    });
    if (replaced != functions.end()) functions.erase(replaced);
    functions.push_back(self);
  }
  if (functions.empty()) return nullptr;
  if (call.clauses) return Calls::Bind(call, *this);

  const Operands operands = BindAll(call.arguments);
  TypeList types;
  for (const Operand& operand : operands) types.push_back(operand.type);
  absl::InlinedVector<const Function*, 4> signatures;
  for (const SqlFunction* function : functions) signatures.push_back(&function->signature);
  const Signature chosen = ChooseOverload(call.name, signatures, types);
  const SqlFunction& function =
      *functions[std::ranges::find(signatures, chosen.function) - signatures.begin()];
  if (&function == self) {
    throw Unsupported("a function that calls itself", PlaceOf(call),
                      "a function may call only those that were created before it");
  }

  ExprList arguments;
  for (size_t i = 0; i < operands.size(); ++i) {
    arguments.push_back(builder_.Cast(operands[i], chosen.parameters[i]));
  }
  builder_.NoteCall(function);
  return Inline(function, arguments, builder_, call.token);
}

Operands ExpressionBinder::BindIntervalParts(const syntax::Expr& call) {
  static constexpr std::array<std::string_view, 7> kNames = {"years", "months", "weeks", "days",
                                                             "hours", "mins",   "secs"};
  Operands parts(kNames.size(), {.type = TypeId::kInt32, .token = call.token, .literal = "0"});
  std::array<bool, kNames.size()> given{};
  bool by_name = false;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const syntax::Expr& argument = call.arguments[i];
    const bool named = argument.kind == Syntax::kNamedArgument;
    const size_t part = named ? std::ranges::find(kNames, argument.name) - kNames.begin() : i;
    if (part >= kNames.size() || given[part] || (by_name && !named)) {
      throw Error(sqlstate::kUndefinedFunction, "make_interval does not take this argument")
          .At(PlaceOf(argument))
          .Hint(fmt::format("it takes {}, each once, first by position and then by name",
                            fmt::join(kNames, ", ")));
    }
    by_name = named;
    given[part] = true;
    parts[part] = Bind(named ? argument.arguments[0] : argument);
  }
  return parts;
}

ExprPtr ExpressionBinder::BindCast(const syntax::Expr& cast) {
  const syntax::Expr& source = cast.arguments[0];
  const std::optional<IntervalFields> fields = IntervalFields::Of(*cast.type);
  if (fields && (source.kind == Syntax::kLiteral || source.kind == Syntax::kString)) {
    Operand literal = Bind(source);
    const std::string text = fields->Spell(literal.literal);
    literal.literal = text;
    const ExprPtr interval = builder_.Cast(literal, TypeId::kInterval, CastContext::kExplicit);
    return MakeConstant(Value::Of(fields->Truncate(interval->value.As<Interval>())),
                        TypeId::kInterval);
  }
  const Type type = BindType(*cast.type, builder_.tokens());
  // The cast reaches each element, so ARRAY[]::int[] and ARRAY['1', 2.5]::int[] have a meaning.
  if (source.kind == Syntax::kArray && type.id == TypeId::kArray) {
    return builder_.Array(
        type.Element(), CastAll(BindAll(source.arguments), type.Element(), CastContext::kExplicit),
        source.token);
  }
  return builder_.Cast(Bind(source), type, CastContext::kExplicit);
}

ExprPtr ExpressionBinder::BindCase(const syntax::Expr& expr) {
  std::span<const syntax::Expr> arms = expr.arguments;
  std::optional<Operand> subject;
  if (expr.kind == Syntax::kSimpleCase) {
    subject = Operand::Of(builder_.Settle(Bind(arms.front())), arms.front().token);
    arms = arms.subspan(1);
  }
  ExprList conditions;
  Operands results;
  for (; arms.size() > 1; arms = arms.subspan(2)) {
    const Operand test = Bind(arms[0]);
    conditions.push_back(subject ? Compare("=", *subject, test, test.token)
                                 : builder_.Condition(test, "CASE/WHEN"));
    results.push_back(Bind(arms[1]));
  }
  results.push_back(Bind(arms[0]));

  const Type type = builder_.CommonType(results, "CASE");
  ExprList arguments;
  for (size_t i = 0; i < results.size(); ++i) {
    if (i < conditions.size()) arguments.push_back(std::move(conditions[i]));
    arguments.push_back(builder_.Cast(results[i], type));
  }
  return MakeNode(Expr::Kind::kCase, type, std::move(arguments));
}

ExprPtr ExpressionBinder::BindCoalesce(const syntax::Expr& expr) {
  Operands operands = BindAll(expr.arguments);
  const Type type = builder_.CommonType(operands, builder_.tokens().text(expr.token));
  if (expr.kind == Syntax::kCoalesce) {
    return MakeNode(Expr::Kind::kCoalesce, type, CastAll(operands, type));
  }
  for (Operand& operand : operands) {
    operand = Operand::Of(builder_.Cast(operand, type), operand.token);
  }
  return builder_.Call(expr.name, operands, expr.token);
}

ExprPtr ExpressionBinder::BindNullIf(const syntax::Expr& expr) {
  const Operands operands = BindAll(expr.arguments);
  ExprPtr result = CallAsEquality("nullif", operands[0], operands[1], expr.token);
  // Where PostgreSQL has an = for the two types as they are, the result keeps the first's.
  const Type first = operands[0].type.WithoutModifier();
  const bool keeps_type = (IsInteger(first) && IsInteger(result->type)) ||
                          first.id == TypeId::kFloat32 || CategoryOf(first) == Category::kMoment;
  if (!keeps_type) return result;
  return builder_.Cast(Operand::Of(result, expr.token), first, CastContext::kExplicit);
}

ExprPtr ExpressionBinder::BindArray(const syntax::Expr& array) {
  if (array.arguments.empty()) {
    throw Error(sqlstate::kIndeterminateType, "cannot determine the type of an empty array")
        .Hint("cast it, as in ARRAY[]::integer[]");
  }
  const Operands elements = BindAll(array.arguments);
  const Type type = builder_.CommonType(elements, "ARRAY");
  return builder_.Array(type, CastAll(elements, type), array.token);
}

ExprPtr ExpressionBinder::BindSubscript(const syntax::Expr& expr) {
  Operands operands = BindAll(expr.arguments);
  const Type container = operands[0].type;
  const std::span<Operand> subscripts = std::span(operands).subspan(1);
  const bool slice = expr.kind == Syntax::kSlice;

  if (container.id == TypeId::kJsonb && !slice) {
    for (const Operand& step : subscripts) {
      if (!CastsImplicitly(step.type, TypeId::kText) && !IsInteger(step.type)) {
        throw Error(sqlstate::kTypeMismatch, "a subscript of jsonb must be text or an integer")
            .At(builder_.tokens().place(step.token));
      }
    }
    ExprPtr path = builder_.Array(
        TypeId::kText, CastAll(subscripts, TypeId::kText, CastContext::kExplicit), expr.token);
    return builder_.Call("#>", operands[0], Operand::Of(std::move(path), expr.token), expr.token);
  }

  if (container.id != TypeId::kArray) {
    throw Error(
        sqlstate::kTypeMismatch,
        fmt::format("cannot {} type {}", slice ? "slice" : "subscript", ToString(container)))
        .Hint("arrays take subscripts and slices, and jsonb subscripts; for text, use substr()");
  }
  if (!slice && subscripts.size() > 1) {
    throw Unsupported("a second subscript", PlaceOf(expr.arguments[2]),
                      "arrays have one dimension");
  }
  for (Operand& index : subscripts) {
    index =
        Operand::Of(builder_.Cast(index, TypeId::kInt32, CastContext::kAssignment), index.token);
  }
  return builder_.Call(slice ? "slice" : "subscript", operands, expr.token);
}

}  // namespace weir
