#include "queries/bind/select/from_clause.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/limits.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/joins/outer_columns.h"
#include "queries/bind/select/correlation.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/select/set_functions.h"
#include "queries/parse/nesting.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using Written = syntax::Join::Kind;

constexpr size_t kUsualColumns = 32;

uint32_t FirstOf(const ColumnSet& columns, uint32_t otherwise) {
  return columns.empty() ? otherwise : std::min(otherwise, columns.List().front());
}

// The place of the one column of an operand that has this name.
size_t FindCommon(std::span<const JoinedColumn> columns, const std::string& name,
                  std::string_view operand, Place place) {
  const auto has_name = [&](const JoinedColumn& column) { return column.IsNamed(name); };
  const auto count = std::ranges::count_if(columns, has_name);
  if (count == 1) return std::ranges::find_if(columns, has_name) - columns.begin();
  if (count == 0) {
    throw Error(sqlstate::kUndefinedColumn,
                fmt::format("column \"{}\" specified in USING clause does not exist in {} table",
                            name, operand))
        .At(place)
        .Hint("to join columns whose names differ, write ON a.x = b.y");
  }
  throw Error(
      sqlstate::kAmbiguousColumn,
      fmt::format("common column name \"{}\" appears more than once in {} table", name, operand))
      .At(place)
      .Hint("say which with ON");
}

std::vector<std::string> NamesInCommon(std::span<const JoinedColumn> left,
                                       std::span<const JoinedColumn> right) {
  std::vector<std::string> names;
  for (const JoinedColumn& a : left) {
    for (const JoinedColumn& b : right) {
      if (a.column->hidden || b.column->hidden) continue;
      if (!a.IsNamed(b.column->name) && !b.IsNamed(a.column->name)) continue;
      names.push_back((b.ignores_case ? a : b).column->name);
      break;
    }
  }
  return names;
}

}  // namespace

FromClause::FromClause(const syntax::SimpleSelect& select, SelectBinder& selects,
                       const Scope* outer)
    : selects_(selects), builder_(selects.builder()), outer_(outer) {
  if (select.from.empty()) {
    tree = JoinTree::Leaf(Side::Of(Rows(nullptr, builder_, select.token), 0));
    return;
  }
  joins_ = select.from.size() > 1 || select.from.front().join;
  if (joins_) visible_.reserve(kUsualColumns);
  Item all = Bind(select.from.front());
  for (const syntax::Table& table : std::span(select.from).subspan(1)) {
    std::optional<Item> earlier = std::move(all);
    all = Bind(table, &earlier);
    if (earlier)
      all = Combine(JoinKind::kInner, std::move(*earlier), std::move(all), {}, table.token);
  }
  tree = std::move(all.tree);
}

Scope FromClause::MakeScope() const {
  if (joins_ || tables_.empty()) return ScopeFrom(0, 0);
  Scope scope = tables_.front();
  scope.outer = outer_;
  return scope;
}

Scope FromClause::ScopeFrom(size_t first_table, size_t first_visible) const {
  return {.joined = std::span(visible_).subspan(first_visible),
          .tables = std::span(tables_).subspan(first_table),
          .joined_width = width_,
          .outer = outer_};
}

FromClause::Item FromClause::Begin(TokenIndex token) {
  if (++items_ > kMaxJoinInputs) throw TooManyJoinInputs().At(PlaceOf(token));
  return {.first_column = width_,
          .first_read = width_,
          .first_table = tables_.size(),
          .first_visible = visible_.size()};
}

FromClause::Item FromClause::Bind(const syntax::Table& table, std::optional<Item>* earlier) {
  if (table.join) return BindJoin(table, earlier);
  if (width_ > 0 && (table.lateral || table.call)) {
    Item item = BindLateral(table);
    if (earlier == nullptr) return item;
    (*earlier)->first_table = item.first_table;
    (*earlier)->first_visible = item.first_visible;
    return Combine(JoinKind::kInner, *std::exchange(*earlier, {}), std::move(item), {},
                   table.token);
  }
  Item item = Begin(table.token);
  FromItem source = BindFrom(table, selects_, outer_);
  Scope scope = source.MakeScope();
  scope.first = width_;
  if (!source.columns.empty()) schemas_.push_back(std::move(source.columns));
  AddTable(scope, table.token);
  AddVisible(scope);
  ignores_case |= source.ignores_case;
  if (!joins_) order = std::move(source.order);

  item.tree = JoinTree::Leaf(Side::Of(std::move(source.rows), width_, std::move(source.windows)));
  if (item.tree.leaf->windows) windows.push_back(*item.tree.leaf->windows);
  width_ += scope.size();
  return item;
}

FromClause::Item FromClause::BindLateral(const syntax::Table& table) {
  Item item = Begin(table.token);
  const Scope earlier = ScopeFrom(0, 0);
  const Subquery subquery =
      table.call
          ? Subquery(BindSetTable(table, selects_, &earlier), earlier, builder_, table.token)
          : Subquery(*table.subquery, earlier, Correlation::Use::kRows, selects_, table.token);
  Subquery::Placed placed = subquery.Place(width_);
  width_ += subquery.width();
  ColumnSet read = placed.side.lateral | ColumnsOf(placed.terms);
  read.AddReadBy(placed.values);
  item.terms = std::move(placed.terms);
  item.tree = JoinTree::Leaf(std::move(placed.side));
  if (placed.having) {
    // Its one row follows from the outer row once that is joined to its group.
    Branch row{.filter = AsOuter(placed.having, earlier.depth())};
    read.AddReadBy(*placed.having);
    for (ExprPtr& value : placed.values) {
      row.outputs.push_back(AsOuter(value, earlier.depth()));
      value = MakeColumn(width_ + row.outputs.size() - 1, value->type);
    }
    Side side = Side::Of(Rows(std::vector{row}, builder_, table.token), width_);
    side.lateral = read;
    width_ += row.outputs.size();
    item.groups = std::exchange(item.tree, JoinTree::Leaf(std::move(side)));
  }
  item.first_read = FirstOf(read, item.first_column);

  const Relation& relation = subquery.relation();
  ignores_case |= relation.ignores_case;
  CheckAliases(table, relation.names.size(), builder_.tokens());
  Schema& schema = schemas_.emplace_back(relation.names.size());
  std::vector<JoinedColumn>& columns = lists_.emplace_back();
  for (size_t i = 0; i < schema.size(); ++i) {
    schema[i].name = i < table.column_aliases.size() ? table.column_aliases[i] : relation.names[i];
    columns.push_back({&schema[i], 0, placed.values[i], relation.ignores_case});
  }
  const Scope scope{.alias = table.alias.empty() ? table.name : table.alias,
                    .joined = columns,
                    .is_value = table.call && columns.size() == 1};
  AddTable(scope, table.token);
  visible_.insert(visible_.end(), columns.begin(), columns.end());
  return item;
}

FromClause::Item FromClause::BindJoin(const syntax::Table& table, std::optional<Item>* earlier) {
  const syntax::Join& join = *table.join;
  const bool keeps_right = join.kind == Written::kRight || join.kind == Written::kFull;
  Item left = Bind(join.left, keeps_right ? nullptr : earlier);
  Item right = Bind(join.right);
  CheckLateral(join, left, right);
  ConditionTerms terms;
  if (join.on) {
    const Scope scope = ScopeFrom(left.first_table, left.first_visible);
    ExpressionBinder binder(builder_, selects_, scope, {.name = "ON"});
    const ExprPtr condition = builder_.Condition(binder.Bind(*join.on), "JOIN/ON");
    terms.reserve(condition->arguments.size());
    AddTerms(condition, terms);
  } else {
    terms = MergeColumns(join, left, right);
  }
  const JoinKind kind = join.kind == Written::kInner  ? JoinKind::kInner
                        : join.kind == Written::kFull ? JoinKind::kFull
                                                      : JoinKind::kLeft;
  Item item = Combine(kind, std::move(left), std::move(right), std::move(terms), join.token);
  if (join.kind == Written::kRight) std::swap(item.tree.operands[0], item.tree.operands[1]);
  if (!table.alias.empty()) NameJoin(table, item);
  return item;
}

void FromClause::CheckLateral(const syntax::Join& join, const Item& left, const Item& right) const {
  const bool reads_left = right.first_read < right.first_column;
  if (reads_left && (join.kind == Written::kRight || join.kind == Written::kFull)) {
    throw Error(sqlstate::kInvalidColumnReference, "invalid reference to an earlier item of FROM")
        .At(PlaceOf(join.right.token))
        .Hint("the combining JOIN type must be INNER or LEFT for a LATERAL reference");
  }
  const bool reads_beyond = std::min(left.first_read, right.first_read) < left.first_column;
  const bool is_outer = join.kind != Written::kInner;
  if (left.groups || !left.terms.empty() || (reads_beyond && (is_outer || right.groups)) ||
      (is_outer && reads_left && join.right.join)) {
    throw Unsupported("LATERAL across this join", PlaceOf(join.token),
                      "write CROSS JOIN in place of commas, and leave out brackets, so that what "
                      "it reads is on the left of its own JOIN");
  }
}

FromClause::Item FromClause::Combine(JoinKind kind, Item left, Item right, ConditionTerms terms,
                                     TokenIndex token) const {
  if (right.groups) {
    left.tree = JoinTree::Join(JoinKind::kLeft, std::move(left.tree), std::move(*right.groups),
                               std::move(right.terms), token);
  } else {
    std::ranges::move(right.terms, std::back_inserter(terms));
  }
  builder_.Spend(terms.size(), token);
  left.tree =
      JoinTree::Join(kind, std::move(left.tree), std::move(right.tree), std::move(terms), token);
  left.first_read = std::min(left.first_read, right.first_read);
  return left;
}

ConditionTerms FromClause::MergeColumns(const syntax::Join& join, const Item& left,
                                        const Item& right) {
  const std::span all = std::span(visible_).subspan(left.first_visible);
  const std::span of_left = all.first(right.first_visible - left.first_visible);
  const std::span of_right = all.subspan(of_left.size());
  if (join.natural) builder_.SpendOnSearch(of_left.size() * of_right.size(), join.token);
  const Place place = PlaceOf(join.token);

  ConditionTerms terms;
  std::vector<JoinedColumn> merged;
  std::vector<bool> is_merged(all.size());
  for (const std::string& name : join.natural ? NamesInCommon(of_left, of_right) : join.common) {
    builder_.SpendOnSearch(all.size(), join.token);
    const size_t a = FindCommon(of_left, name, "left", place);
    const size_t b = of_left.size() + FindCommon(of_right, name, "right", place);
    if (is_merged[a]) {
      throw Error(sqlstate::kDuplicateColumn,
                  fmt::format("column name \"{}\" appears more than once in USING clause", name))
          .At(place);
    }
    is_merged[a] = is_merged[b] = true;
    const std::array pair = {Operand::Of(all[a].Value(), join.token),
                             Operand::Of(all[b].Value(), join.token)};
    const Type type = builder_.CommonType(pair, "JOIN/USING");
    AddTerms(builder_.Call("=", pair, join.token), terms);
    merged.emplace_back(all[a]).value =
        join.kind == Written::kFull
            ? MakeNode(Expr::Kind::kCoalesce, type,
                       {builder_.Cast(pair[0], type), builder_.Cast(pair[1], type)})
            : builder_.Cast(pair[join.kind == Written::kRight ? 1 : 0], type);
  }
  if (!join.common_alias.empty()) {
    AddTable({.alias = join.common_alias, .joined = lists_.emplace_back(merged)}, join.token);
  }
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_merged[i]) merged.push_back(all[i]);
  }
  visible_.resize(left.first_visible);
  visible_.insert(visible_.end(), merged.begin(), merged.end());
  return terms;
}

// The name of a join hides those within it.
void FromClause::NameJoin(const syntax::Table& table, const Item& item) {
  for (Scope& within : std::span(tables_).subspan(item.first_table)) within.alias = {};
  const std::span columns = std::span(visible_).subspan(item.first_visible);
  const auto is_shown = [](const JoinedColumn& column) { return !column.column->hidden; };
  CheckAliases(table, std::ranges::count_if(columns, is_shown), builder_.tokens());
  Schema& renamed = schemas_.emplace_back(table.column_aliases.size());
  size_t next = 0;
  for (JoinedColumn& column : columns) {
    if (next == renamed.size() || !is_shown(column)) continue;
    renamed[next] = {.name = table.column_aliases[next], .type = column.column->type};
    column.column = &renamed[next++];
  }
  AddTable({.alias = table.alias, .joined = lists_.emplace_back(columns.begin(), columns.end())},
           table.token);
}

void FromClause::AddTable(const Scope& scope, TokenIndex token) {
  if (scope.alias != syntax::kUnnamedSubquery &&
      std::ranges::count(tables_, scope.alias, &Scope::alias) > 0) {
    throw Error(sqlstate::kDuplicateAlias,
                fmt::format("table name \"{}\" specified more than once", scope.alias))
        .At(PlaceOf(token))
        .Hint("give each a name of its own, as in FROM trades a JOIN trades b");
  }
  tables_.push_back(scope);
}

void FromClause::AddVisible(const Scope& scope) {
  for (uint32_t i = 0; joins_ && i < scope.size(); ++i) {
    visible_.push_back({&scope.column(i), scope.first + i, nullptr, scope.ignores_case});
  }
}

}  // namespace weir
