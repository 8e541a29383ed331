#include "queries/parse/grammar.h"

#include "queries/parse/definition_reader.h"
#include "queries/parse/function_reader.h"
#include "queries/parse/postgres.h"
#include "queries/parse/refusals.h"
#include "queries/parse/select_reader.h"

namespace weir {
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
  const ParseTree tree(kColumnListPrefix, tokens);
  DefinitionReader reader(tree, tokens);
  std::vector<syntax::ColumnDefinition> columns;
  for (const Node* item : reader.ItemsOf(tree))
    columns.push_back(reader.ReadColumnDefinition(reader.Expect(*item, "ColumnDef")));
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
