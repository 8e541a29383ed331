// An INSERT may list very many rows, so it is cut up here. PostgreSQL's parser sees only the values
// that are more than a literal, and each shape of those only twice.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/expressions/evaluate.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/tables/modification_binder.h"
#include "queries/bind/tables/table_columns.h"
#include "queries/parse/refusals.h"
#include "queries/tables/constant_select.h"

namespace weir {
namespace {

// How a token changes the depth of brackets.
int NestingOf(const Tokens& tokens, TokenIndex index) {
  if (tokens.kind(index) != Token::Kind::kPunctuation) return 0;
  const char mark = tokens.text(index).front();
  if (mark == '(' || mark == '[') return 1;
  return mark == ')' || mark == ']' ? -1 : 0;
}

// Where ON CONFLICT or RETURNING begins, or else the end.
TokenIndex EndOfSource(const Tokens& tokens) {
  int depth = 0;
  for (TokenIndex i = 0; i < tokens.size(); depth += NestingOf(tokens, i++)) {
    if (depth == 0 &&
        (tokens.Is(i, "returning") || (tokens.Is(i, "on") && tokens.Is(i + 1, "conflict"))))
      return i;
  }
  return tokens.size();
}

// The rows of VALUES, as the brackets and commas around their cells: width + 1 for each row.
struct Grid {
  size_t width = 0;
  std::vector<TokenIndex> marks;
};

// Nothing if more than a list of rows follows VALUES.
std::optional<Grid> CutIntoCells(const Tokens& source) {
  Grid grid;
  TokenIndex at = 0;
  do {
    if (!source.Is(++at, "(")) return std::nullopt;
    const size_t first = grid.marks.size();
    grid.marks.push_back(at);
    for (int depth = 1; depth > 0;) {
      if (++at == source.size()) return std::nullopt;
      depth += NestingOf(source, at);
      if (depth > 1 || (depth == 1 && !source.Is(at, ","))) continue;
      if (at == grid.marks.back() + 1 || source.Is(at, "]")) throw source.SyntaxError(at);
      grid.marks.push_back(at);
    }
    const size_t width = grid.marks.size() - first - 1;
    if (std::exchange(grid.width, width) != width && first > 0) {
      throw Error(sqlstate::kSyntax, "VALUES lists must all be the same length")
          .At(source.place(grid.marks[first]));
    }
  } while (source.Is(++at, ","));
  return at == source.size() ? std::optional(std::move(grid)) : std::nullopt;
}

// The item of a select list that gives a column, if it is a literal whose type is still open.
const syntax::Expr* UntypedLiteral(const syntax::Select& select, size_t column,
                                   const Tokens& tokens) {
  using Kind = syntax::Expr::Kind;
  const auto* simple = std::get_if<syntax::SimpleSelect>(&select.body);
  if (simple == nullptr || std::ranges::any_of(simple->targets, [](const syntax::Target& target) {
        return target.value.kind == Kind::kStar;
      })) {
    return nullptr;
  }
  const syntax::Expr& value = simple->targets[column].value;
  const bool untyped =
      value.kind == Kind::kNull || value.kind == Kind::kString ||
      (value.kind == Kind::kLiteral && tokens.kind(value.token) == Token::Kind::kString);
  return untyped ? &value : nullptr;
}

}  // namespace

void ModificationBinder::BindInsert() {
  cursor_.Expect("into");
  const Name name = ReadTableName();
  SetTable(name);
  const std::string alias = cursor_.Accept({"as"}) ? cursor_.ReadName().text : name.text;
  std::vector<uint32_t> targets = ReadTargets();

  const Tokens rest = cursor_.ReadRest();
  const TokenIndex end = EndOfSource(rest);
  const Tokens source = rest.Slice(0, end);
  if (targets.empty() && end == 2 && source.Is(0, "default") && source.Is(1, "values")) {
    LayOutRows({}, 1);
    plan_.row_places = {source.place(0)};
  } else if (!source.BeginsSelect(0)) {
    throw source.SyntaxError(0).Hint("expected VALUES or SELECT");
  } else if (!BindValues(source, targets)) {
    BindSelect(source, targets);
  }
  if (rest.Is(end, "returning")) throw RefuseReturning(rest.place(end));
  if (end < rest.size()) BindOnConflict(rest.Slice(end, rest.size()), alias);
}

std::vector<uint32_t> ModificationBinder::ReadTargets() {
  std::vector<uint32_t> targets;
  const TokenIndex next = cursor_.position() + 1;
  const bool at_select = tokens_.BeginsSelect(next) && !tokens_.IsAny(next + 1, {",", ")"});
  if (at_select || !cursor_.Accept({"("})) return targets;
  do {
    const Name name = cursor_.ReadName();
    const uint32_t column = FindColumn(*plan_.table, name.text, name.place);
    if (std::ranges::count(targets, column) > 0) {
      throw Error(sqlstate::kDuplicateColumn,
                  fmt::format("column \"{}\" is listed twice", name.text))
          .At(name.place);
    }
    targets.push_back(column);
  } while (cursor_.Accept({","}));
  cursor_.Expect(")");
  return targets;
}

void ModificationBinder::CompleteTargets(std::vector<uint32_t>& targets, size_t width,
                                         Place place) const {
  const StreamDefinition& table = *plan_.table;
  if (targets.empty()) {
    targets.resize(std::min(width, table.schema.size()));
    std::iota(targets.begin(), targets.end(), 0);
  }
  if (width != targets.size()) {
    throw Error(sqlstate::kSyntax, fmt::format("INSERT has {} values than columns",
                                               width > targets.size() ? "more" : "fewer"))
        .At(place);
  }
}

void ModificationBinder::LayOutRows(std::span<const uint32_t> targets, uint32_t rows) {
  const StreamDefinition& table = *plan_.table;
  plan_.rows = {rows, std::vector<Vector>(table.schema.size())};
  std::vector<Vector>& columns = plan_.rows.columns;
  for (const uint32_t column : targets)
    columns[column] = Vector::Allocate(table.schema[column].type, rows, plan_.arena);
  for (size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].type().id != TypeId::kUnknown) continue;
    Vector value = Vector::Allocate(table.schema[column].type, 1, plan_.arena);
    Store(*table.defaults[column], value, 0);
    columns[column] = value.Broadcast(rows);
  }
}

// An error is kept as a value, for its row to raise when its turn comes.
void ModificationBinder::Store(const Expr& value, Vector& column, uint32_t row) {
  if (value.kind == Expr::Kind::kConstant)
    return column.Set(row, value.value.datum().CopyTo(plan_.arena));
  const Vector computed = Evaluate(value, {.size = 1}, plan_.arena);
  column.Set(row, computed.GetDatum(0).CopyTo(plan_.arena));
  column.SetState(row, computed.state(0));
}

bool ModificationBinder::BindValues(const Tokens& source, std::vector<uint32_t> targets) {
  const std::optional<Grid> grid = source.Is(0, "values") ? CutIntoCells(source) : std::nullopt;
  if (!grid) return false;
  CompleteTargets(targets, grid->width, source.place(1));
  LayOutRows(targets, grid->marks.size() / (grid->width + 1));
  for (uint32_t row = 0; row < plan_.rows.size; ++row) {
    const TokenIndex* marks = &grid->marks[row * (grid->width + 1)];
    plan_.row_places.push_back(source.place(marks[0] + 1));
    for (size_t i = 0; i < targets.size(); ++i) {
      Store(*BindCell(source.Slice(marks[i] + 1, marks[i + 1]), targets[i]),
            plan_.rows.columns[targets[i]], row);
    }
  }
  return true;
}

ExprPtr ModificationBinder::BindCell(const Tokens& cell, uint32_t column) {
  const Column& target = plan_.table->schema[column];
  Builder builder = BuilderFor(cell);
  if (cell.size() == 1) {
    if (cell.Is(0, "default")) return plan_.table->defaults[column];
    const Token::Kind kind = cell.kind(0);
    if (kind == Token::Kind::kInteger || kind == Token::Kind::kNumber ||
        kind == Token::Kind::kString)
      return BindAssigned(builder.Literal(0, false), target, builder);
  }
  const std::shared_ptr<const syntax::Expr> value = shapes_.Parse(cell, ParseValue);
  const Scope no_columns;
  SelectBinder subqueries(builder, streams_);
  ExpressionBinder binder(builder, subqueries, no_columns, {.name = "VALUES"});
  return BindAssigned(binder.Bind(*value), target, builder);
}

void ModificationBinder::BindSelect(const Tokens& source, std::vector<uint32_t> targets) {
  const std::shared_ptr<const syntax::Select> select = shapes_.Parse(source);
  Builder builder = BuilderFor(source);
  SelectBinder selects(builder, streams_);
  SelectPlan plan = selects.Bind(*select);
  if (!IsConstantSelect(plan.branches)) {
    throw Unsupported("INSERT from a SELECT that reads, groups or sorts rows", source.place(0),
                      "list the rows with VALUES; for rows that follow from others, CREATE QUERY");
  }
  CompleteTargets(targets, plan.column_names.size(), source.place(0));

  const Scope no_columns;
  ExpressionBinder literals(builder, selects, no_columns, {.name = "INSERT"});
  for (Branch& branch : plan.branches) {
    const std::vector<ExprPtr> given = std::exchange(branch.outputs, plan_.table->defaults);
    builder.Spend(branch.outputs.size(), 0);
    for (size_t i = 0; i < targets.size(); ++i) {
      const syntax::Expr* literal = UntypedLiteral(*select, i, source);
      const Operand value = literal != nullptr ? literals.Bind(*literal) : Operand::Of(given[i], 0);
      branch.outputs[targets[i]] = BindAssigned(value, plan_.table->schema[targets[i]], builder);
    }
  }
  plan_.select = std::make_shared<const SelectPlan>(std::move(plan));
}

void ModificationBinder::BindOnConflict(const Tokens& clause, const std::string& alias) {
  const StreamDefinition& table = *plan_.table;
  const std::shared_ptr<const syntax::OnConflict> conflict = shapes_.Parse(clause, ParseOnConflict);
  const bool updates = !conflict->assignments.empty();
  std::vector<uint32_t> named;
  for (const syntax::ColumnName& column : conflict->key)
    named.push_back(FindColumn(table, column.name, clause.place(column.token)));
  if (named.empty() ? updates : !std::ranges::is_permutation(named, table.key)) {
    std::vector<std::string_view> names;
    for (const uint32_t column : table.key) names.emplace_back(table.schema[column].name);
    throw Error(named.empty() ? sqlstate::kSyntax : sqlstate::kInvalidColumnReference,
                "ON CONFLICT must name the columns of the primary key")
        .At(clause.place(1))
        .Hint(names.empty() ? fmt::format("table \"{}\" has none", table.name)
                            : fmt::format("write ON CONFLICT ({})", fmt::join(names, ", ")));
  }
  plan_.kind = updates ? Modification::Kind::kInsertOrUpdate : Modification::Kind::kInsertOrSkip;

  const auto width = static_cast<uint32_t>(table.schema.size());
  const std::array<Scope, 2> rows = {Scope{.alias = alias, .stream = &table},
                                     Scope{.alias = "excluded", .stream = &table, .first = width}};
  std::vector<JoinedColumn> columns;
  for (uint32_t i = 0; i < 2 * width; ++i) columns.push_back({&table.schema[i % width], i});
  Builder builder = BuilderFor(clause);
  BindAssignments(conflict->assignments, conflict->where,
                  {.joined = columns, .tables = rows, .joined_width = 2 * width}, builder);
}

}  // namespace weir
