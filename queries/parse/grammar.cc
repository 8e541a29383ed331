#include "queries/parse/grammar.h"

#include <fmt/core.h>

#include "queries/parse/function_reader.h"
#include "queries/parse/postgres.h"
#include "queries/parse/refusals.h"
#include "queries/parse/select_reader.h"

namespace weir {
namespace {

class ColumnReader final : public SelectReader {
 public:
  using SelectReader::SelectReader;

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
};

}  // namespace

syntax::Select ParseSelect(const Tokens& tokens) {
  RefuseForeignJoins(tokens);
  const ParseTree tree("", tokens);
  SelectReader reader(tree, tokens);
  syntax::Select select = reader.ReadSelect(reader.Expect(tree.statement(), "SelectStmt"));
  RefuseUnread(tree, tokens);
  select.rereads = reader.Rereads();
  return select;
}

std::vector<syntax::ColumnDefinition> ParseColumns(const Tokens& tokens) {
  const ParseTree tree("CREATE TABLE t ", tokens);
  ColumnReader reader(tree, tokens);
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
  SelectReader reader(tree, tokens);
  return ReadCreateFunction(tree, reader);
}

syntax::DropFunctions ParseDropFunctions(const Tokens& tokens) {
  const ParseTree tree("", tokens);
  SelectReader reader(tree, tokens);
  return ReadDropFunctions(tree, reader);
}

std::string ParseEscaped(const Tokens& tokens) {
  const ParseTree tree("SELECT ", tokens);
  const Node& value = tree.statement().Get("targetList").Unwrap().Unwrap().Get("val");
  syntax::Expr expr = SelectReader(tree, tokens).ReadExpr(value);
  if (expr.kind != syntax::Expr::Kind::kString && expr.kind != syntax::Expr::Kind::kColumn) {
    throw tokens.SyntaxError(0);
  }
  return std::move(expr.name);
}

}  // namespace weir
