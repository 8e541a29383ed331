#include "queries/bind/patterns.h"

#include "core/types/array.h"

namespace weir {

std::optional<TypeId> PatternType(std::string_view op) {
  if (op.starts_with('~') || op.starts_with("!~") || op == "^@") return TypeId::kText;
  if (op.starts_with("<<")) return TypeId::kInet;
  return std::nullopt;
}

std::optional<ExprList> ListElements(const Expr& array) {
  if (array.IsCallOf("array")) return array.arguments;
  if (array.kind != Expr::Kind::kConstant || array.value.is_null()) return std::nullopt;
  ExprList elements;
  const auto values = array.value.As<Array>();
  for (uint32_t i = 0; i < Cardinality(values); ++i) {
    elements.push_back(MakeConstant(Value(ElementAt(values, i)), array.type.Element()));
  }
  return elements;
}

}  // namespace weir
