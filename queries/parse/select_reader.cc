#include "queries/parse/select_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/limits.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using syntax::Expr;
using syntax::GroupItem;
using syntax::Table;

struct TableFunction {
  std::string_view name;
  Table::Function function;
  size_t fewest_arguments;
  size_t most_arguments;
  std::string_view usage;
};

constexpr TableFunction kTableFunctions[] = {
    {"tumble", Table::Function::kTumble, 3, 4, "tumble(stream, time, size [, zone])"},
    {"hop", Table::Function::kHop, 4, 4, "hop(stream, time, slide, size)"},
    {"session", Table::Function::kSession, 3, kMaxStatementTokens,
     "session(stream, time, gap [, key, ...])"},
    {"changes", Table::Function::kChanges, 1, 1, "changes(query)"},
};

bool HasOrderOrLimit(const Node& select) {
  return select.Find("sortClause") != nullptr || select.Find("limitCount") != nullptr ||
         select.Find("limitOffset") != nullptr;
}

// Turns a UNION or VALUES into SELECT * FROM (it).
void Enclose(syntax::Select& select) {
  auto inner = std::make_unique<syntax::Select>();
  inner->token = select.token;
  inner->body = std::move(select.body);
  auto& outer = select.body.emplace<syntax::SimpleSelect>();
  outer.token = select.token;
  outer.targets.push_back({.value = {.kind = Expr::Kind::kStar, .token = select.token}});
  outer.from = {.token = select.token, .subquery = std::move(inner), .alias = "unnamed_subquery"};
}

}  // namespace

syntax::Select SelectReader::ReadSelect(const Node& node) {
  const TokenIndex first = node.FirstToken();
  syntax::Select select{.token = first == Node::kNoToken ? 0 : first};
  if (const Node* with = node.Find("withClause")) {
    for (const Node& item : with->Get("ctes")) select.with.push_back(ReadWithItem(item.Unwrap()));
  }
  if (!node.Accept("op", "SETOP_NONE")) {
    select.body = ReadUnion(node);
  } else if (const Node* rows = node.Find("valuesLists")) {
    auto& values = select.body.emplace<syntax::Values>();
    for (const Node& row : *rows) ReadExprs(row.Unwrap().Find("items"), values.rows.emplace_back());
  } else {
    select.body.emplace<syntax::SimpleSelect>(ReadSimpleSelect(node)).token = select.token;
  }
  ReadOrderAndLimit(node, select);
  return select;
}

bool SelectReader::Rereads() const {
  return std::ranges::any_of(with_names_, [&](const std::string& name) {
    const auto found = reads_.find(name);
    return found != reads_.end() && found->second > 1;
  });
}

// A chain of unions leans left, and may be too long to follow by recursion.
syntax::UnionAll SelectReader::ReadUnion(const Node& node) {
  std::vector<const Node*> operands;
  const Node* left = &node;
  do {
    if (left->Find("all") == nullptr || !left->Accept("op", "SETOP_UNION")) {
      throw Refusal(left->Get("op"));
    }
    left->Accept("limitOption", "LIMIT_OPTION_DEFAULT");
    operands.push_back(&left->Get("rarg"));
    left = &left->Get("larg");
  } while (!left->Accept("op", "SETOP_NONE") && left->Find("withClause") == nullptr &&
           !HasOrderOrLimit(*left));
  operands.push_back(left);
  std::ranges::reverse(operands);

  syntax::UnionAll all;
  all.operands.reserve(operands.size());
  for (const Node* operand : operands) all.operands.push_back(ReadSelect(*operand));
  return all;
}

syntax::SimpleSelect SelectReader::ReadSimpleSelect(const Node& node) {
  syntax::SimpleSelect select;
  if (const Node* from = node.Find("fromClause")) {
    for (const Node& item : *from) {
      if (select.from) {
        throw Unsupported("a join", tokens().place(item.FirstToken()),
                          "FROM takes one stream; UNION ALL puts the rows of several together");
      }
      select.from = ReadFromItem(item.Unwrap());
    }
  }
  if (const Node* distinct = node.Find("distinctClause")) {
    select.distinct = distinct->Unwrap().CountChildren() == 0;
    if (!select.distinct) ReadExprs(distinct, select.distinct_on);
  }
  if (const Node* targets = node.Find("targetList")) {
    select.targets.reserve(targets->CountChildren());
    for (const Node& item : *targets) {
      const Node& target = item.Unwrap();
      select.targets.push_back({ReadExpr(target.Get("val")), std::string(target.Text("name"))});
    }
  }
  select.where = ReadOptional(node.Find("whereClause"));
  if (const Node* items = node.Find("groupClause")) {
    select.group_by = ReadGroupItems(GroupItem::Kind::kList, items, items->FirstToken());
    select.distinct_sets = node.Find("groupDistinct") != nullptr;
  }
  select.having = ReadOptional(node.Find("havingClause"));
  if (const Node* windows = node.Find("windowClause")) {
    for (const Node& window : *windows) select.windows.push_back(ReadWindow(window.Unwrap()));
  }
  return select;
}

void SelectReader::ReadOrderAndLimit(const Node& node, syntax::Select& select) {
  const bool with_ties = node.Text("limitOption") == "LIMIT_OPTION_WITH_TIES";
  if (!HasOrderOrLimit(node)) return;
  if (!std::holds_alternative<syntax::SimpleSelect>(select.body)) Enclose(select);
  auto& simple = std::get<syntax::SimpleSelect>(select.body);
  simple.order = ReadOrder(node.Find("sortClause"));
  simple.offset = ReadOptional(node.Find("limitOffset"));
  simple.limit = ReadOptional(node.Find("limitCount"));
  simple.with_ties = with_ties;
}

GroupItem SelectReader::ReadGroupItem(const Node& wrapped) {
  const Node& node = wrapped.Unwrap();
  if (node.key == "GroupingSet") {
    const std::string_view kind = node.Text("kind");
    return ReadGroupItems(kind == "GROUPING_SET_ROLLUP" ? GroupItem::Kind::kRollup
                          : kind == "GROUPING_SET_CUBE" ? GroupItem::Kind::kCube
                          : kind == "GROUPING_SET_SETS" ? GroupItem::Kind::kSets
                                                        : GroupItem::Kind::kList,
                          node.Find("content"), node.token);
  }
  // Brackets, but not ROW(...), only gather keys.
  if (node.key == "RowExpr" && node.Accept("row_format", "COERCE_IMPLICIT_CAST")) {
    return ReadGroupItems(GroupItem::Kind::kList, node.Find("args"), node.token);
  }
  return {.kind = GroupItem::Kind::kValue, .token = node.FirstToken(), .value = ReadExpr(wrapped)};
}

GroupItem SelectReader::ReadGroupItems(GroupItem::Kind kind, const Node* list, TokenIndex token) {
  GroupItem group{.kind = kind, .token = token};
  if (list == nullptr) return group;
  for (const Node& item : *list) group.items.push_back(ReadGroupItem(item));
  return group;
}

Table SelectReader::ReadFromItem(const Node& node) {
  Table table{.token = node.FirstToken()};
  if (node.key == "RangeSubselect") {
    table.subquery = ReadNested(node.Get("subquery"));
  } else if (node.key == "RangeFunction") {
    if (const Node* several = node.Find("is_rowsfrom")) throw Refusal(*several);
    // The call is paired with a list of column definitions, which only ROWS FROM fills.
    const Node& pair = node.Get("functions").Unwrap().Unwrap().Get("items");
    if (pair.Unwrap().Unwrap().key != "FuncCall") throw Refusal(node);
    table = ToTable(ReadExpr(pair.Unwrap()));
    for (const Node& part : pair) part.read = true;
  } else {
    table.name = Expect(node, "RangeVar").Text("relname");
    node.Accept("relpersistence", "p");
    node.Find("inh");  // No stream has heirs for ONLY to leave out.
  }
  ++reads_[table.name];
  if (const Node* alias = node.Find("alias")) {
    table.alias = alias->Text("aliasname");
    table.column_aliases = ReadNames(alias->Find("colnames"));
  }
  return table;
}

Table SelectReader::ToTable(Expr expr) const {
  const Place place = tokens().place(expr.token);
  if (expr.kind == Expr::Kind::kColumn && expr.qualifier.empty()) {
    return {.token = expr.token, .name = std::move(expr.name)};
  }
  if (expr.kind == Expr::Kind::kSubquery) {
    return {.token = expr.token, .subquery = std::move(expr.select)};
  }
  if (expr.kind != Expr::Kind::kFunction) {
    throw Error(sqlstate::kSyntax, "the first argument must be the rows to read")
        .At(place)
        .Hint("name a stream, a query or a WITH item, or write a subquery in brackets");
  }
  const auto* function = std::ranges::find(kTableFunctions, expr.name, &TableFunction::name);
  if (function == std::end(kTableFunctions)) {
    throw Unsupported(fmt::format("{}() in FROM", expr.name), place,
                      "the functions in FROM are tumble, hop, session and changes");
  }
  if (expr.clauses || expr.arguments.size() < function->fewest_arguments ||
      expr.arguments.size() > function->most_arguments) {
    throw Error(sqlstate::kUndefinedFunction,
                fmt::format("{} does not take these arguments", expr.name))
        .At(place)
        .Hint(fmt::format("write {}", function->usage));
  }
  auto input = std::make_unique<Table>(ToTable(std::move(expr.arguments.front())));
  expr.arguments.erase(expr.arguments.begin());
  return {.token = expr.token,
          .name = input->name.empty() ? expr.name : input->name,
          .function = function->function,
          .input = std::move(input),
          .arguments = std::move(expr.arguments)};
}

Table SelectReader::ReadWithItem(const Node& node) {
  node.Find("ctematerialized");  // Advice to a planner, which cannot change a result.
  with_names_.emplace_back(node.Text("ctename"));
  return {.token = node.token,
          .subquery = ReadNested(node.Get("ctequery")),
          .alias = std::string(node.Text("ctename")),
          .column_aliases = ReadNames(node.Find("aliascolnames"))};
}

std::unique_ptr<syntax::Select> SelectReader::ReadNested(const Node& wrapped) {
  return std::make_unique<syntax::Select>(ReadSelect(Expect(wrapped.Unwrap(), "SelectStmt")));
}

std::vector<std::string> SelectReader::ReadNames(const Node* list) const {
  std::vector<std::string> names;
  if (list == nullptr) return names;
  for (const Node& name : *list) names.emplace_back(ReadString(name));
  return names;
}

}  // namespace weir
