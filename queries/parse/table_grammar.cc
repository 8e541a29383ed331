#include "queries/parse/table_grammar.h"

#include <fmt/core.h>

#include "queries/parse/definition_reader.h"
#include "queries/parse/refusals.h"
#include "queries/tables/modification.h"

namespace weir {
namespace {

class TableReader final : public DefinitionReader {
 public:
  using DefinitionReader::DefinitionReader;

  void ReadElement(const Node& node, syntax::TableElements& table) {
    if (node.key == "Constraint") {
      if (!AcceptKey(node, table)) throw Refusal(node.Get("contype"));
      for (const Node& name : node.Get("keys"))
        table.key.push_back({node.token, std::string(ReadString(name))});
      return;
    }
    const syntax::ColumnDefinition& column =
        table.columns.emplace_back(ReadColumnDefinition(Expect(node, "ColumnDef")));
    std::optional<syntax::Expr>& value = table.defaults.emplace_back();
    const Node* constraints = node.Find("constraints");
    if (constraints == nullptr) return;
    for (const Node& item : *constraints) {
      const Node& constraint = item.Unwrap();
      if (AcceptKey(constraint, table)) table.key.push_back({column.token, column.name});
      if (!constraint.Accept("contype", "CONSTR_DEFAULT")) continue;
      if (value || column.generator) {
        throw Error(sqlstate::kSyntax,
                    fmt::format("column \"{}\" is given its value twice", column.name))
            .At(tokens().place(constraint.token));
      }
      value = ReadExpr(constraint.Get("raw_expr"));
    }
  }

  syntax::Update ReadUpdate(const Node& node) {
    const Node& relation = node.Get("relation");
    syntax::Update update{.token = relation.token, .table = std::string(relation.Text("relname"))};
    relation.Accept("relpersistence", "p");
    relation.Find("inh");  // No table has heirs for ONLY to leave out.
    const Node* alias = relation.Find("alias");
    update.alias = alias != nullptr ? alias->Text("aliasname") : std::string_view(update.table);
    for (const std::string_view clause : {"fromClause", "usingClause"}) {
      if (const Node* other = node.Find(clause)) {
        throw Unsupported("a change that reads other rows", tokens().place(other->FirstToken()),
                          "SET and WHERE see only the row that is changed");
      }
    }
    RequireNoReturning(node);
    update.assignments = ReadAssignments(node.Find("targetList"));
    update.where = ReadOptional(node.Find("whereClause"));
    return update;
  }

  syntax::OnConflict ReadOnConflict(const Node& insert) {
    RequireNoReturning(insert);
    insert.Get("relation").Ignore();
    insert.Find("override");
    const Node& node = insert.Get("onConflictClause");
    node.Find("action");  // The assignments tell.
    syntax::OnConflict conflict{.assignments = ReadAssignments(node.Find("targetList")),
                                .where = ReadOptional(node.Find("whereClause"))};
    const Node* target = node.Find("infer");
    if (target == nullptr) return conflict;
    const auto not_columns = [&] {
      return Unsupported("this target of ON CONFLICT", tokens().place(target->token),
                         "list the columns of the primary key");
    };
    const Node* items = target->Find("indexElems");
    if (items == nullptr) throw not_columns();
    for (const Node& item : *items) {
      const Node& column = item.Unwrap();
      if (column.Text("name").empty()) throw not_columns();
      column.Accept("ordering", "SORTBY_DEFAULT");
      column.Accept("nulls_ordering", "SORTBY_NULLS_DEFAULT");
      conflict.key.push_back({target->token, std::string(column.Text("name"))});
    }
    return conflict;
  }

 private:
  bool AcceptKey(const Node& constraint, const syntax::TableElements& table) const {
    if (!constraint.Accept("contype", "CONSTR_PRIMARY")) return false;
    constraint.Find("conname");
    if (table.key.empty()) return true;
    throw Error(sqlstate::kInvalidTableDefinition, "a table may have only one primary key")
        .At(tokens().place(constraint.token))
        .Hint("a key of several columns is written PRIMARY KEY (a, b)");
  }

  void RequireNoReturning(const Node& statement) const {
    if (const Node* list = statement.Find("returningList"))
      throw RefuseReturning(tokens().place(list->FirstToken() - 1));
  }

  std::vector<syntax::Assignment> ReadAssignments(const Node* list) {
    std::vector<syntax::Assignment> assignments;
    if (list == nullptr) return assignments;
    for (const Node& item : *list) {
      const Node& target = item.Unwrap();
      const Node& value = target.Get("val");
      if (target.Find("indirection") != nullptr || value.Unwrap().key == "MultiAssignRef") {
        throw Unsupported("this form of SET", tokens().place(target.token),
                          "set whole columns by their plain names, as in SET a = 1, b = 2");
      }
      assignments.push_back({{target.token, std::string(target.Text("name"))}});
      if (value.Unwrap().key != "SetToDefault") assignments.back().value = ReadExpr(value);
    }
    return assignments;
  }
};

}  // namespace

syntax::TableElements ParseTableElements(const Tokens& tokens) {
  const ParseTree tree(kColumnListPrefix, tokens);
  TableReader reader(tree, tokens);
  syntax::TableElements table;
  for (const Node* item : reader.ItemsOf(tree)) reader.ReadElement(*item, table);
  RefuseUnread(tree, tokens);
  return table;
}

syntax::Update ParseUpdate(const Tokens& tokens) {
  const ParseTree tree("", tokens);
  syntax::Update update = TableReader(tree, tokens).ReadUpdate(tree.statement());
  RefuseUnread(tree, tokens);
  return update;
}

syntax::OnConflict ParseOnConflict(const Tokens& tokens) {
  const ParseTree tree("INSERT INTO t DEFAULT VALUES ", tokens);
  syntax::OnConflict conflict = TableReader(tree, tokens).ReadOnConflict(tree.statement());
  RefuseUnread(tree, tokens);
  return conflict;
}

// Nothing can follow this clause but RETURNING, and so the tokens are one expression.
syntax::Expr ParseValue(const Tokens& tokens) {
  const ParseTree tree("DELETE FROM t WHERE ", tokens);
  tree.statement().Get("relation").Ignore();
  syntax::Expr value = TableReader(tree, tokens).ReadExpr(tree.statement().Get("whereClause"));
  RefuseUnread(tree, tokens);
  return value;
}

Error RefuseReturning(Place place) {
  return Unsupported("RETURNING", place, "a query on the table gives each of its changes");
}

}  // namespace weir
