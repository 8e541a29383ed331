#include "core/expressions/cast.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/expressions/evaluate.h"
#include "core/functions/registry.h"
#include "core/types/array.h"
#include "core/types/codec.h"
#include "core/types/operations.h"
#include "core/types/regex.h"

namespace weir {
namespace {

// Sets each row that has a value to convert(row). The others keep their states.
template <typename Convert>
void ConvertRows(const Vector& input, Vector& result, Convert convert) {
  for (uint32_t row = 0; row < result.size(); ++row) {
    if (input.state(row) == RowState::kValue) {
      result.Set(row, convert(row));
    } else {
      result.SetState(row, input.state(row));
    }
  }
}

void WriteText(std::span<const Vector> arguments, Vector& result, Arena& arena) {
  std::string text;
  ConvertRows(arguments[0], result, [&](uint32_t row) {
    text.clear();
    AppendText(arguments[0].GetDatum(row), text);
    return KeepText(text, arena);
  });
}

void ReadText(std::span<const Vector> arguments, Vector& result, Arena& arena) {
  ConvertRows(arguments[0], result, [&](uint32_t row) {
    return ParseDatum(arguments[0].Get<Text>(row), result.type(), arena);
  });
}

template <typename T>
void Modify(std::span<const Vector> arguments, Vector& result, Arena& /*arena*/) {
  ConvertRows(arguments[0], result,
              [&](uint32_t row) { return ApplyModifier(arguments[0].Get<T>(row), result.type()); });
}

void Truncate(std::span<const Vector> arguments, Vector& result, Arena& /*arena*/) {
  ConvertRows(arguments[0], result, [&](uint32_t row) {
    return FirstCharacters(arguments[0].Get<Text>(row), result.type().modifier);
  });
}

// Treats each array's elements as a column, and casts that.
template <CastContext kContext>
void CastElements(std::span<const Vector> arguments, Vector& result, Arena& arena) {
  const Type from = arguments[0].type().Element();
  const ExprPtr cast = MakeCast(MakeColumn(0, from), result.type().Element(), kContext);
  Arena scratch;
  std::vector<Datum> elements;
  ConvertRows(arguments[0], result, [&](uint32_t row) -> RowResult<Array> {
    scratch.Reset();
    const auto array = arguments[0].Get<Array>(row);
    Vector column = Vector::Allocate(from, Cardinality(array), scratch);
    for (uint32_t i = 0; i < column.size(); ++i) column.Set(i, ElementAt(array, i));
    const Vector converted =
        Evaluate(*cast, {.size = column.size(), .columns = {&column, 1}}, scratch);
    elements.clear();
    size_t bytes = 0;
    for (uint32_t i = 0; i < column.size(); ++i) {
      if (IsError(converted.state(i))) return converted.state(i);
      bytes += elements.emplace_back(converted.GetDatum(i)).bytes().size();
    }
    if (bytes > kMaxValueBytes) return RowState::kValueTooLarge;
    return MakeArray(result.type().element, elements, arena);
  });
}

template <Kernel kKernel>
ExprPtr CallCast(ExprPtr expr, Type to) {
  static const Function function{.doc = {.name = "::", .internal = true},
                                 .parameters = {{Slot::Kind::kAny}},
                                 .kernel = kKernel};
  return MakeCall(function, to, {std::move(expr)});
}

bool IsText(Type type) { return type.id == TypeId::kText || type.id == TypeId::kUnknown; }

Error InvalidLiteral(Text text, Type type, RowState state) {
  const Text shown = FirstCharacters(text, 60);
  const RowErrorText error = Describe(state);
  return {error.code,
          fmt::format("cannot read \"{}{}\" as {}: {}", shown,
                      shown.size() < text.size() ? "..." : "", ToString(type), error.message)};
}

ExprPtr ReadLiteral(const Value& literal, Type to) {
  if (literal.is_null()) return MakeConstant(Value(Datum::Null(to.id)), to);
  const auto text = literal.As<Text>();
  if (to.id == TypeId::kRegex) {
    return MakeConstant(Value::Of(std::make_shared<const Regex>(text).get()), to);
  }
  Arena arena;
  const RowResult<Datum> value = ParseDatum(text, to, arena);
  if (!value) throw InvalidLiteral(text, to, value.state());
  return MakeConstant(Value(*value), to);
}

// `to` has no modifier. An array that is to stay one is left as it is.
ExprPtr ChangeType(ExprPtr expr, Type to) {
  const Type from = expr->type;
  if (from.id == to.id) return expr;
  if (expr->kind == Expr::Kind::kConstant &&
      (from.id == TypeId::kUnknown || to.id == TypeId::kRegex)) {
    return ReadLiteral(expr->value, to);
  }
  if (const Cast* cast = Registry::Builtin().FindCast(from.id, to.id)) {
    return MakeCall(cast->function, to, {std::move(expr)});
  }
  return IsText(from) ? CallCast<ReadText>(std::move(expr), to)
                      : CallCast<WriteText>(std::move(expr), to);
}

ExprPtr ChangeModifier(ExprPtr expr, Type to, CastContext context) {
  switch (to.id) {
    case TypeId::kNumeric:
      return CallCast<Modify<Numeric>>(std::move(expr), to);
    case TypeId::kTimestamp:
      return CallCast<Modify<Timestamp>>(std::move(expr), to);
    case TypeId::kTimestampTz:
      return CallCast<Modify<TimestampTz>>(std::move(expr), to);
    case TypeId::kText:
      return context == CastContext::kExplicit ? CallCast<Truncate>(std::move(expr), to)
                                               : CallCast<Modify<Text>>(std::move(expr), to);
    default:
      return expr;
  }
}

}  // namespace

bool CanCast(Type from, Type to, CastContext context) {
  if (from.id == TypeId::kUnknown) return true;
  if (from.id == TypeId::kArray && to.id == TypeId::kArray) {
    return CanCast(from.Element(), to.Element(), context);
  }
  if (from.id == to.id) return true;
  if (const Cast* cast = Registry::Builtin().FindCast(from.id, to.id)) {
    return cast->context <= context;
  }
  if (to.id == TypeId::kText) return context >= CastContext::kAssignment;
  return from.id == TypeId::kText && (to.id == TypeId::kRegex || context == CastContext::kExplicit);
}

ExprPtr MakeCast(ExprPtr expr, Type to, CastContext context) {
  expr = ChangeType(std::move(expr), to.WithoutModifier());
  if (expr->type == to || expr->type.WithoutModifier() == to) return expr;
  if (to.id != TypeId::kArray) return ChangeModifier(std::move(expr), to, context);
  return context == CastContext::kExplicit
             ? CallCast<CastElements<CastContext::kExplicit>>(std::move(expr), to)
             : CallCast<CastElements<CastContext::kAssignment>>(std::move(expr), to);
}

}  // namespace weir
