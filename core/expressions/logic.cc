#include "core/expressions/logic.h"

#include <algorithm>

#include "core/functions/registry.h"

namespace weir {

ExprPtr MakeBool(bool value) { return MakeConstant(Value::Of(value), TypeId::kBool); }

ExprPtr MakeComparison(std::string_view name, ExprPtr left, ExprPtr right) {
  const Function* function =
      *std::ranges::find(Registry::Builtin().Overloads(name), left->type.id,
                         [](const Function* one) { return one->parameters.front().type.id; });
  return MakeCall(*function, TypeId::kBool, {std::move(left), std::move(right)});
}

ExprPtr Connect(Expr::Kind kind, ExprList conditions) {
  if (conditions.size() == 1) return std::move(conditions.front());
  const bool neutral = kind == Expr::Kind::kAnd;
  ExprList terms;
  terms.reserve(conditions.size());
  for (ExprPtr& condition : conditions) {
    if (condition->kind == kind) {
      terms.insert(terms.end(), condition->arguments.begin(), condition->arguments.end());
    } else if (condition->kind != Expr::Kind::kConstant || condition->value.is_null() ||
               condition->value.As<bool>() != neutral) {
      terms.push_back(std::move(condition));
    }
  }
  if (terms.empty()) return MakeBool(neutral);
  if (terms.size() == 1) return std::move(terms.front());
  return MakeNode(kind, TypeId::kBool, std::move(terms));
}

}  // namespace weir
