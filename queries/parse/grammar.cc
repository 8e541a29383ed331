#include "queries/parse/grammar.h"

#include <fmt/core.h>

#include <algorithm>

#include "queries/parse/expression_reader.h"
#include "queries/parse/function_reader.h"
#include "queries/parse/postgres.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

class ClauseReader final : public ExpressionReader {
 public:
  using ExpressionReader::ExpressionReader;

  syntax::Select ReadSelect(const Node& node) override {
    syntax::Select select;
    node.Accept("limitOption", "LIMIT_OPTION_DEFAULT");
    if (const Node* with = node.Find("withClause")) {
      for (const Node& item : with->Get("ctes")) select.with.push_back(ReadWithItem(item.Unwrap()));
    }
    if (!node.Accept("op", "SETOP_NONE")) {
      select.body = ReadUnion(node);
    } else if (const Node* rows = node.Find("valuesLists")) {
      auto& values = select.body.emplace<syntax::Values>();
      for (const Node& row : *rows)
        ReadExprs(row.Unwrap().Find("items"), values.rows.emplace_back());
    } else {
      select.body = ReadSimpleSelect(node);
    }
    const TokenIndex first = node.FirstToken();
    select.token = first == Node::kNoToken ? 0 : first;
    return select;
  }

  syntax::ColumnDefinition ReadColumnDefinition(const Node& node) {
    syntax::ColumnDefinition column{.token = node.token,
                                    .name = std::string(node.Text("colname")),
                                    .type = ReadType(node.Get("typeName"))};
    node.Find("is_local");  // Always true.
    const Node* constraints = node.Find("constraints");
    if (constraints == nullptr) return column;

    bool nullable = false;
    for (const Node& item : *constraints) {
      const Node& constraint = item.Unwrap();
      if (constraint.Accept("contype", "CONSTR_NOTNULL")) {
        column.not_null = true;
      } else if (constraint.Accept("contype", "CONSTR_NULL")) {
        nullable = true;
      } else if (!column.generator && constraint.Accept("contype", "CONSTR_GENERATED")) {
        constraint.Accept("generated_when", "a");
        column.generator = ReadExpr(constraint.Get("raw_expr"));
      }
      if (nullable && column.not_null) {
        throw Error(sqlstate::kSyntax,
                    fmt::format("column \"{}\" is declared both NULL and NOT NULL", column.name))
            .At(tokens().place(constraint.token));
      }
    }
    return column;
  }

 private:
  // A chain of unions leans left, and may be too long to follow by recursion.
  syntax::UnionAll ReadUnion(const Node& node) {
    std::vector<const Node*> operands;
    const Node* left = &node;
    do {
      if (left->Find("all") == nullptr || !left->Accept("op", "SETOP_UNION")) {
        throw Refusal(left->Get("op"));
      }
      left->Accept("limitOption", "LIMIT_OPTION_DEFAULT");
      operands.push_back(&left->Get("rarg"));
      left = &left->Get("larg");
    } while (!left->Accept("op", "SETOP_NONE") && left->Find("withClause") == nullptr);
    operands.push_back(left);
    std::ranges::reverse(operands);

    syntax::UnionAll all;
    all.operands.reserve(operands.size());
    for (const Node* operand : operands) all.operands.push_back(ReadSelect(*operand));
    return all;
  }

  syntax::SimpleSelect ReadSimpleSelect(const Node& node) {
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
    if (const Node* targets = node.Find("targetList")) {
      select.targets.reserve(targets->CountChildren());
      for (const Node& item : *targets) {
        const Node& target = item.Unwrap();
        select.targets.push_back({ReadExpr(target.Get("val")), std::string(target.Text("name"))});
      }
    }
    if (const Node* where = node.Find("whereClause")) select.where = ReadExpr(*where);
    return select;
  }

  syntax::Table ReadFromItem(const Node& node) {
    syntax::Table table{.token = node.FirstToken()};
    if (node.key == "RangeSubselect") {
      table.subquery = ReadNested(node.Get("subquery"));
    } else {
      table.name = Expect(node, "RangeVar").Text("relname");
      node.Accept("relpersistence", "p");
      node.Find("inh");  // No stream has heirs for ONLY to leave out.
    }
    if (const Node* alias = node.Find("alias")) {
      table.alias = alias->Text("aliasname");
      table.column_aliases = ReadNames(alias->Find("colnames"));
    }
    return table;
  }

  syntax::Table ReadWithItem(const Node& node) {
    node.Find("ctematerialized");  // Advice to a planner, which cannot change a result.
    return {.token = node.token,
            .subquery = ReadNested(node.Get("ctequery")),
            .alias = std::string(node.Text("ctename")),
            .column_aliases = ReadNames(node.Find("aliascolnames"))};
  }

  std::unique_ptr<syntax::Select> ReadNested(const Node& wrapped) {
    return std::make_unique<syntax::Select>(ReadSelect(Expect(wrapped.Unwrap(), "SelectStmt")));
  }

  std::vector<std::string> ReadNames(const Node* list) const {
    std::vector<std::string> names;
    if (list == nullptr) return names;
    for (const Node& name : *list) names.emplace_back(ReadString(name));
    return names;
  }
};

}  // namespace

syntax::Select ParseSelect(const Tokens& tokens) {
  const ParseTree tree("", tokens);
  ClauseReader reader(tree, tokens);
  syntax::Select select = reader.ReadSelect(reader.Expect(tree.statement(), "SelectStmt"));
  RefuseUnread(tree, tokens);
  return select;
}

std::vector<syntax::ColumnDefinition> ParseColumns(const Tokens& tokens) {
  const ParseTree tree("CREATE TABLE t ", tokens);
  ClauseReader reader(tree, tokens);
  const Node& statement = reader.Expect(tree.statement(), "CreateStmt");
  statement.Get("relation").Ignore();
  statement.Accept("oncommit", "ONCOMMIT_NOOP");
  std::vector<syntax::ColumnDefinition> columns;
  if (const Node* items = statement.Find("tableElts")) {
    for (const Node& item : *items) {
      columns.push_back(reader.ReadColumnDefinition(reader.Expect(item.Unwrap(), "ColumnDef")));
    }
  }
  RefuseUnread(tree, tokens);
  return columns;
}

syntax::FunctionDefinition ParseCreateFunction(const Tokens& tokens) {
  // The statement was cut at the first semicolon of such a body, so the parser would not get far.
  for (TokenIndex i = 0; i < tokens.size(); ++i) {
    if (tokens.Is(i, "begin") && tokens.Is(i + 1, "atomic")) {
      throw Unsupported("BEGIN ATOMIC", tokens.place(i), "write RETURN expression");
    }
  }
  const ParseTree tree("", tokens);
  ClauseReader reader(tree, tokens);
  return ReadCreateFunction(tree, reader);
}

syntax::DropFunctions ParseDropFunctions(const Tokens& tokens) {
  const ParseTree tree("", tokens);
  ClauseReader reader(tree, tokens);
  return ReadDropFunctions(tree, reader);
}

std::string ParseEscaped(const Tokens& tokens) {
  const ParseTree tree("SELECT ", tokens);
  const Node& value = tree.statement().Get("targetList").Unwrap().Unwrap().Get("val");
  syntax::Expr expr = ClauseReader(tree, tokens).ReadExpr(value);
  if (expr.kind != syntax::Expr::Kind::kString && expr.kind != syntax::Expr::Kind::kColumn) {
    throw tokens.SyntaxError(0);
  }
  return std::move(expr.name);
}

}  // namespace weir
