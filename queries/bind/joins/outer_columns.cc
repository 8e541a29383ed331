#include "queries/bind/joins/outer_columns.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "queries/bind/rewriting.h"

namespace weir {
namespace {

// The parameters of a SQL function thus have depth 0.
constexpr uint32_t kColumnsPerDepth = 1 << 20;
static_assert(kMaxExpressionDepth < UINT32_MAX / kColumnsPerDepth);

uint32_t DepthOf(const Expr& expr) {
  return expr.kind == Expr::Kind::kParameter ? expr.index / kColumnsPerDepth : 0;
}

void Collect(const Expr& expr, uint32_t depth, ExprList& columns) {
  if (DepthOf(expr) == depth)
    columns.push_back(MakeColumn(expr.index % kColumnsPerDepth, expr.type));
  for (const ExprPtr& argument : expr.arguments) Collect(*argument, depth, columns);
}

}  // namespace

ExprPtr AsOuter(const ExprPtr& value, uint32_t depth) {
  if (!value->reads_row) return value;
  if (value->kind == Expr::Kind::kColumn) {
    return MakeParameter((depth * kColumnsPerDepth) + value->index, value->type);
  }
  ExprList arguments;
  for (const ExprPtr& argument : value->arguments) arguments.push_back(AsOuter(argument, depth));
  return MakeNode(value->kind, value->type, std::move(arguments), value->function);
}

bool ReadsOuter(const Expr& expr) {
  return DepthOf(expr) > 0 ||
         std::ranges::any_of(expr.arguments, [](const ExprPtr& part) { return ReadsOuter(*part); });
}

ExprList OuterColumnsOf(std::span<const Branch> branches, uint32_t depth, Builder& builder,
                        TokenIndex token) {
  ExprList columns;
  const auto collect = [&](const ExprPtr& expr) {
    if (!expr) return;
    builder.Spend(expr->nodes, token);
    Collect(*expr, depth, columns);
  };
  for (const Branch& branch : branches) {
    collect(branch.filter);
    std::ranges::for_each(branch.outputs, collect);
    if (!branch.operation) continue;
    std::visit(
        [&](const auto& spec) {
          if constexpr (requires { spec.condition; }) collect(spec.condition);
        },
        branch.operation->spec);
    const ExprList below = OuterColumnsOf(branch.operation->branches, depth, builder, token);
    columns.insert(columns.end(), below.begin(), below.end());
  }
  return columns;
}

ExprPtr Relocate(const ExprPtr& expr, ColumnValues own, uint32_t depth, ColumnValues outer,
                 Builder& builder, TokenIndex token) {
  const auto replace = [&](const ExprPtr& part) -> ExprPtr {
    if (part->kind == Expr::Kind::kColumn) return own(part->index, part->type);
    return DepthOf(*part) == depth ? outer(part->index % kColumnsPerDepth, part->type) : nullptr;
  };
  return Rewrite(expr, replace, builder, token);
}

ExprPtr MoveOut(const ExprPtr& expr, uint32_t first, uint32_t depth, Builder& builder,
                TokenIndex token) {
  const auto own = [&](uint32_t column, Type type) { return MakeColumn(first + column, type); };
  return Relocate(expr, own, depth, MakeColumn, builder, token);
}

}  // namespace weir
