#include "queries/bind/tables/modification_binder.h"

#include <fmt/core.h>

#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/tables/table_columns.h"
#include "queries/parse/refusals.h"

namespace weir {

std::optional<Modification> ModificationBinder::Bind() {
  if (cursor_.Accept({"insert"})) {
    BindInsert();
  } else if (cursor_.Accept({"truncate"})) {
    BindTruncate();
  } else if (tokens_.IsAny(0, {"update", "delete"})) {
    BindUpdate();
  } else {
    return std::nullopt;
  }
  return std::move(plan_);
}

void ModificationBinder::BindUpdate() {
  const std::shared_ptr<const syntax::Update> update =
      shapes_.Parse(cursor_.ReadRest(), ParseUpdate);
  SetTable({update->table, tokens_.place(update->token)});
  plan_.kind =
      update->assignments.empty() ? Modification::Kind::kDelete : Modification::Kind::kUpdate;
  BindAssignments(update->assignments, update->where,
                  {.alias = update->alias, .stream = plan_.table}, builder_);
}

void ModificationBinder::BindTruncate() {
  cursor_.Accept({"table"});
  SetTable(ReadTableName());
  if (const TokenIndex next = cursor_.position();
      tokens_.IsAny(next, {",", "restart", "continue", "cascade", "restrict"})) {
    throw Unsupported("this form of TRUNCATE", tokens_.place(next), "name one table, and no more");
  }
  plan_.kind = Modification::Kind::kDelete;
  plan_.condition = MakeBool(true);
}

Name ModificationBinder::ReadTableName() {
  Name name = cursor_.ReadName();
  if (cursor_.Accept({"."}))
    throw Unsupported("a name with a schema", name.place, "tables have plain names");
  return name;
}

void ModificationBinder::SetTable(const Name& name) {
  plan_.table = &FindTable(streams_, name);
  plan_.place = name.place;
}

void ModificationBinder::BindAssignments(std::span<const syntax::Assignment> assignments,
                                         const std::optional<syntax::Expr>& where,
                                         const Scope& scope, Builder& builder) {
  const StreamDefinition& table = *plan_.table;
  SelectBinder subqueries(builder, streams_);
  ExpressionBinder binder(builder, subqueries, scope, {.name = "UPDATE"});
  plan_.condition =
      where ? builder.Condition(binder.In({.name = "the WHERE of a change"}).Bind(*where), "WHERE")
            : MakeBool(true);
  if (assignments.empty()) return;

  plan_.values.resize(table.schema.size());
  for (const auto& [name, value] : assignments) {
    const Place place = builder.tokens().place(name.token);
    const uint32_t column = FindColumn(table, name.name, place);
    if (plan_.values[column]) {
      throw Error(sqlstate::kSyntax, fmt::format("column \"{}\" is set twice", name.name))
          .At(place);
    }
    plan_.values[column] = value ? BindAssigned(binder.Bind(*value), table.schema[column], builder)
                                 : table.defaults[column];
  }
  for (uint32_t column = 0; column < table.schema.size(); ++column) {
    if (!plan_.values[column]) plan_.values[column] = MakeColumn(column, table.schema[column].type);
  }
}

}  // namespace weir
