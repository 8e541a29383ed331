#include "queries/bind/select_binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "core/limits.h"
#include "queries/bind/column_names.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/streams.h"
#include "queries/parse/nesting.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

// The same value, with no modifier in its type. A cast would rightly leave it as it is.
ExprPtr DropModifier(const ExprPtr& expr) {
  const Type plain = expr->type.WithoutModifier();
  return expr->type == plain ? expr : MakeNode(Expr::Kind::kCoalesce, plain, {expr});
}

bool ReadsInferredStream(const SelectPlan& plan) {
  return std::ranges::any_of(plan.branches, [](const Branch& branch) {
    return branch.stream != nullptr && branch.stream->inferred;
  });
}

// Whoever takes the plan walks a shared subtree each time that it appears.
void CheckSize(const SelectPlan& plan, Place place) {
  if (plan.branches.size() > kMaxBranches) throw TooManyBranches().At(place);
  size_t nodes = 0;
  for (const Branch& branch : plan.branches) {
    nodes += branch.filter->nodes;
    for (const ExprPtr& output : branch.outputs) nodes += output->nodes;
  }
  if (nodes <= kMaxExpressionNodes) return;
  throw Error(sqlstate::kTooComplex,
              fmt::format("query has more than {} terms", kMaxExpressionNodes))
      .At(place)
      .Hint("a subquery's column counts in full each time that it is used");
}

}  // namespace

ExprPtr SelectBinder::BindScalar(const syntax::Expr& subquery, const Scope& outer) {
  const SelectPlan plan = BindSettled(*subquery.select, &outer);
  const Branch& branch = plan.branches.front();
  if (plan.branches.size() > 1 || branch.stream != nullptr) {
    throw Unsupported("a subquery of many rows in an expression", PlaceOf(subquery.token),
                      "a subquery that reads a stream may stand in FROM or WITH");
  }
  if (branch.outputs.size() != 1) {
    throw Error(sqlstate::kSyntax, "subquery must return only one column");
  }
  const ExprPtr& value = branch.outputs.front();
  if (branch.filter->kind == Expr::Kind::kConstant && !branch.filter->value.is_null() &&
      branch.filter->value.As<bool>()) {
    return value;
  }
  return MakeNode(Expr::Kind::kCase, value->type, {branch.filter, value, MakeNull(value->type)});
}

SelectPlan SelectBinder::BindSettled(const syntax::Select& select, const Scope* outer) {
  Relation relation = BindRelation(select, outer);
  for (size_t column = 0; column < relation.column_names.size(); ++column) {
    if (relation.branches.front().outputs[column]->type.id == TypeId::kUnknown) {
      CastColumn(relation, column, TypeId::kText);
    }
  }
  CheckSize(relation, PlaceOf(select.token));
  return std::move(static_cast<SelectPlan&>(relation));
}

SelectBinder::Relation SelectBinder::BindRelation(const syntax::Select& select,
                                                  const Scope* outer) {
  if (!select.with.empty()) with_items_.emplace_back();
  for (const syntax::Table& item : select.with) {
    auto plan = std::make_unique<SelectPlan>(BindSettled(*item.subquery, outer));
    plan->column_names = Rename(std::move(plan->column_names), item);
    if (!with_items_.back().emplace(item.alias, std::move(plan)).second) {
      throw Error(sqlstate::kDuplicateAlias,
                  fmt::format("WITH names \"{}\" more than once", item.alias))
          .At(PlaceOf(item.token));
    }
  }
  Relation relation =
      std::visit([&](const auto& body) { return BindBody(body, outer); }, select.body);
  if (!select.with.empty()) with_items_.pop_back();

  if (relation.column_names.empty()) {
    throw Unsupported("a SELECT with no columns", PlaceOf(select.token),
                      "list the columns after SELECT, or write *");
  }
  return relation;
}

SelectBinder::Relation SelectBinder::BindBody(const syntax::SimpleSelect& select,
                                              const Scope* outer) {
  Relation relation;
  Scope scope{.outer = outer, .targets = select.targets};
  if (!select.from) {
    BindBranch(select, {}, scope, relation);
    return relation;
  }

  const syntax::Table& from = *select.from;
  scope.alias = from.alias.empty() ? from.name : from.alias;
  const SelectPlan subquery = from.subquery ? BindSettled(*from.subquery, outer) : SelectPlan();
  if (const SelectPlan* input = from.subquery ? &subquery : FindWithItem(from.name)) {
    builder_.Spend(input->column_names.size(), from.token);
    const std::vector<std::string> names = Rename(input->column_names, from);
    scope.names = names;
    scope.ignores_case = ReadsInferredStream(*input);
    for (const Branch& branch : input->branches) {
      scope.values = branch.outputs;
      BindBranch(select, branch, scope, relation);
    }
    return relation;
  }

  const StreamDefinition& stream = FindStream(streams_, from.name, PlaceOf(from.token));
  CheckAliases(from, stream.schema.size());
  scope.stream = stream.name;
  scope.schema = &stream.schema;
  scope.names = from.column_aliases;
  scope.ignores_case = stream.inferred;
  BindBranch(select, {.stream = &stream}, scope, relation);
  return relation;
}

void SelectBinder::BindBranch(const syntax::SimpleSelect& select, const Branch& input,
                              const Scope& scope, Relation& relation) {
  const bool first = relation.branches.empty();
  Branch& branch = relation.branches.emplace_back(Branch{.stream = input.stream});
  branch.outputs.reserve(select.targets.size());
  if (first) relation.column_names.reserve(select.targets.size());
  const auto add = [&](ExprPtr value, std::string_view name, TokenIndex token) {
    branch.outputs.push_back(std::move(value));
    if (first) AddColumn(relation, name, token);
  };

  ExpressionBinder binder(builder_, *this, scope);
  for (const syntax::Target& target : select.targets) {
    const TokenIndex token = target.value.token;
    if (target.value.kind == syntax::Expr::Kind::kStar) {
      const Scope& all = scope.Qualified(target.value, builder_.tokens());
      builder_.Spend(all.size(), token);
      for (size_t i = 0; i < all.size(); ++i) add(all.Value(i), all.Name(i), token);
    } else {
      const Operand value = binder.Bind(target.value);
      add(value.expr ? value.expr : builder_.Cast(value, value.type), ColumnName(target), token);
    }
  }

  ExprList conditions;
  if (input.filter) {
    builder_.Spend(1 + input.filter->arguments.size(), select.from->token);
    conditions.push_back(input.filter);
  }
  if (select.where) conditions.push_back(builder_.Condition(binder.Bind(*select.where), "WHERE"));
  branch.filter = Connect(Expr::Kind::kAnd, std::move(conditions));
}

SelectBinder::Relation SelectBinder::BindBody(const syntax::Values& values, const Scope* outer) {
  if (values.rows.size() > kMaxBranches) {
    throw TooManyBranches().At(PlaceOf(values.rows[kMaxBranches].front().token));
  }
  const Scope scope{.outer = outer};
  ExpressionBinder binder(builder_, *this, scope);
  std::vector<Operands> columns(values.rows.front().size());
  for (const std::vector<syntax::Expr>& row : values.rows) {
    if (row.size() != columns.size()) {
      throw Error(sqlstate::kSyntax, "VALUES lists must all be the same length")
          .At(PlaceOf(row.front().token));
    }
    for (size_t i = 0; i < row.size(); ++i) columns[i].push_back(binder.Bind(row[i]));
  }

  Relation relation;
  relation.branches.resize(values.rows.size(), {.filter = MakeBool(true)});
  for (const Operands& column : columns) {
    const Type type = builder_.CommonType(column, "VALUES");
    for (size_t row = 0; row < column.size(); ++row) {
      relation.branches[row].outputs.push_back(DropModifier(builder_.Cast(column[row], type)));
    }
    AddColumn(relation, fmt::format("column{}", relation.tokens.size() + 1), column.front().token);
  }
  return relation;
}

// PostgreSQL settles types one UNION at a time, from the left. A column's type only ever widens, so
// the branches so far are cast a few times at most.
SelectBinder::Relation SelectBinder::BindBody(const syntax::UnionAll& all, const Scope* outer) {
  Relation left = BindRelation(all.operands.front(), outer);
  for (const syntax::Select& operand : std::span(all.operands).subspan(1)) {
    Relation right = BindRelation(operand, outer);
    if (right.column_names.size() != left.column_names.size()) {
      throw Error(sqlstate::kSyntax, "each UNION query must have the same number of columns")
          .At(PlaceOf(right.tokens.front()))
          .Hint(fmt::format("this one has {}, and the first has {}", right.column_names.size(),
                            left.column_names.size()));
    }
    for (size_t column = 0; column < left.column_names.size(); ++column) {
      const std::array pair = {left.Output(left.branches.front(), column),
                               right.Output(right.branches.front(), column)};
      if (pair[0].type == pair[1].type && pair[0].type.id != TypeId::kUnknown) continue;
      const Type type = builder_.CommonType(pair, "UNION");
      if (pair[0].type != type) CastColumn(left, column, type);
      if (pair[1].type != type) CastColumn(right, column, type);
    }
    std::ranges::move(right.branches, std::back_inserter(left.branches));
    if (left.branches.size() > kMaxBranches) throw TooManyBranches().At(PlaceOf(operand.token));
  }
  return left;
}

void SelectBinder::AddColumn(Relation& relation, std::string_view name, TokenIndex token) const {
  if (relation.tokens.size() == kMaxColumns) throw TooManyColumns().At(PlaceOf(token));
  relation.column_names.emplace_back(name);
  relation.tokens.push_back(token);
}

void SelectBinder::CastColumn(Relation& relation, size_t column, Type type) {
  for (Branch& branch : relation.branches) {
    branch.outputs[column] = DropModifier(builder_.Cast(relation.Output(branch, column), type));
  }
}

const SelectPlan* SelectBinder::FindWithItem(const std::string& name) const {
  for (size_t level = with_items_.size(); level-- > 0;) {
    const auto found = with_items_[level].find(name);
    if (found != with_items_[level].end()) return found->second.get();
  }
  return nullptr;
}

std::vector<std::string> SelectBinder::Rename(std::vector<std::string> names,
                                              const syntax::Table& table) const {
  CheckAliases(table, names.size());
  std::ranges::copy(table.column_aliases, names.begin());
  return names;
}

void SelectBinder::CheckAliases(const syntax::Table& table, size_t columns) const {
  if (table.column_aliases.size() <= columns) return;
  throw Error(sqlstate::kInvalidColumnReference,
              fmt::format("\"{}\" has {} columns, but {} names are given for them", table.alias,
                          columns, table.column_aliases.size()))
      .At(PlaceOf(table.token));
}

}  // namespace weir
