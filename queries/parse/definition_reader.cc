#include "queries/parse/column_reader.h"

#include <fmt/core.h>

namespace weir {

std::vector<const Node*> ColumnDefinitionReader::ItemsOf(const ParseTree& tree) const {
  const Node& statement = Expect(tree.statement(), "CreateStmt");
  statement.Get("relation").Ignore();
  statement.Accept("oncommit", "ONCOMMIT_NOOP");
  std::vector<const Node*> items;
  if (const Node* list = statement.Find("tableElts")) {
    for (const Node& item : *list) items.push_back(&item.Unwrap());
  }
  return items;
}

syntax::ColumnDefinition ColumnDefinitionReader::ReadColumnDefinition(const Node& node) {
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

}  // namespace weir
