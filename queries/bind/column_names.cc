#include "queries/bind/column_names.h"

namespace weir {
namespace {

using Kind = syntax::Expr::Kind;

constexpr std::string_view kNameless = "?column?";

std::string_view FirstColumnName(const syntax::Select& select) {
  if (const auto* all = std::get_if<syntax::SetOperations>(&select.body)) {
    return FirstColumnName(all->operands.front());
  }
  const auto* simple = std::get_if<syntax::SimpleSelect>(&select.body);
  return simple == nullptr || simple->targets.empty() ? "column1"
                                                      : ColumnName(simple->targets.front());
}

// A name that outlasts a cast or a CASE around the expression, or nothing.
std::string_view OwnName(const syntax::Expr& expr) {
  switch (expr.kind) {
    case Kind::kColumn:
    case Kind::kFunction:
    case Kind::kGrouping:
    case Kind::kExtreme:
      return expr.name;
    case Kind::kCoalesce:
      return "coalesce";
    case Kind::kNullIf:
      return "nullif";
    case Kind::kArray:
      return "array";
    case Kind::kExists:
      return "exists";
    case Kind::kSubquery:
      return FirstColumnName(*expr.select);
    case Kind::kCast:
    case Kind::kSubscript:
    case Kind::kSlice:
      return OwnName(expr.arguments.front());
    case Kind::kCase:
    case Kind::kSimpleCase:
      return OwnName(expr.arguments.back());
    default:
      return {};
  }
}

std::string_view FallbackName(const syntax::Expr& expr) {
  switch (expr.kind) {
    case Kind::kCast:
      return expr.type->name;
    case Kind::kCase:
    case Kind::kSimpleCase:
      return "case";
    case Kind::kSubscript:
    case Kind::kSlice:
      return FallbackName(expr.arguments.front());
    default:
      return kNameless;
  }
}

}  // namespace

std::string_view ColumnName(const syntax::Target& target) {
  if (!target.alias.empty()) return target.alias;
  const std::string_view name = OwnName(target.value);
  return name.empty() ? FallbackName(target.value) : name;
}

}  // namespace weir
