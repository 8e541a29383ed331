#include "queries/parse/select_reader.h"

#include <algorithm>
#include <utility>

#include "queries/parse/refusals.h"

namespace weir {
namespace {

using syntax::Expr;
using syntax::GroupItem;
using syntax::Table;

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
  outer.from.push_back({.token = select.token,
                        .subquery = std::move(inner),
                        .alias = std::string(syntax::kUnnamedSubquery)});
}

}  // namespace

syntax::Select SelectReader::ReadSelect(const Node& node) {
  const TokenIndex first = node.FirstToken();
  syntax::Select select{.token = first == Node::kNoToken ? 0 : first};
  if (const Node* with = node.Find("withClause")) {
    for (const Node& item : with->Get("ctes")) select.with.push_back(ReadWithItem(item.Unwrap()));
  }
  if (!node.Accept("op", "SETOP_NONE")) {
    select.body = ReadSetOperations(node);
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
syntax::SetOperations SelectReader::ReadSetOperations(const Node& node) {
  using Kind = syntax::SetOperator::Kind;
  syntax::SetOperations all;
  std::vector<const Node*> operands;
  const Node* left = &node;
  do {
    const std::string_view op = left->Text("op");
    all.operators.push_back({op == "SETOP_UNION"    ? Kind::kUnion
                             : op == "SETOP_EXCEPT" ? Kind::kExcept
                                                    : Kind::kIntersect,
                             left->Find("all") != nullptr});
    left->Accept("limitOption", "LIMIT_OPTION_DEFAULT");
    operands.push_back(&left->Get("rarg"));
    left = &left->Get("larg");
  } while (!left->Accept("op", "SETOP_NONE") && left->Find("withClause") == nullptr &&
           !HasOrderOrLimit(*left));
  operands.push_back(left);
  std::ranges::reverse(operands);
  std::ranges::reverse(all.operators);

  all.operands.reserve(operands.size());
  for (const Node* operand : operands) all.operands.push_back(ReadSelect(*operand));
  for (size_t i = 0; i < all.operators.size(); ++i) {
    TokenIndex& token = all.operators[i].token = all.operands[i + 1].token;
    while (token > 0 && !tokens().IsAny(token, {"union", "intersect", "except"})) --token;
  }
  return all;
}

syntax::SimpleSelect SelectReader::ReadSimpleSelect(const Node& node) {
  syntax::SimpleSelect select;
  if (const Node* from = node.Find("fromClause")) {
    for (const Node& item : *from) select.from.push_back(ReadFromItem(item.Unwrap(), 0));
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
