#include "queries/bind/select/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/select/set_functions.h"
#include "queries/bind/stateful/intake.h"
#include "queries/bind/streams.h"

namespace weir {
namespace {

using TableFunction = syntax::Table::Function;

// Copies the stream's columns to where their names can be changed.
void OwnColumns(FromItem& source) {
  if (source.stream == nullptr) return;
  const Schema& schema = std::exchange(source.stream, nullptr)->schema;
  source.columns.insert(source.columns.begin(), schema.begin(), schema.end());
}

// The new column hides any that has its name, such as a bound of the windows that were read.
void AddColumn(FromItem& source, std::string_view name, Type type) {
  const auto has_name = [&](const Column& column) { return column.name == name; };
  if (source.stream != nullptr && std::ranges::any_of(source.stream->schema, has_name)) {
    OwnColumns(source);
  }
  for (Column& column : source.columns) {
    if (has_name(column)) column = {.type = column.type, .hidden = true};
  }
  source.columns.push_back({.name = std::string(name), .type = type});
}

void ApplyAliases(const syntax::Table& table, FromItem& source, const Tokens& tokens) {
  source.alias = table.alias.empty() ? table.name : table.alias;
  if (table.column_aliases.empty()) return;
  OwnColumns(source);
  CheckAliases(table, std::ranges::count(source.columns, false, &Column::hidden), tokens);
  auto alias = table.column_aliases.begin();
  for (Column& column : source.columns) {
    if (!column.hidden && alias != table.column_aliases.end()) column.name = *alias++;
  }
}

FromItem ReadRelation(Relation relation, Builder& builder, TokenIndex token) {
  const std::vector<ExprPtr>& outputs = relation.branches.front().outputs;
  builder.Spend(outputs.size() * relation.branches.size(), token);
  Schema columns(outputs.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].type = outputs[i]->type;
    columns[i].hidden = i >= relation.names.size();
    if (!columns[i].hidden) columns[i].name = std::move(relation.names[i]);
  }
  Rows rows(std::move(relation.branches), builder, token);
  Orderings order = rows.OrderBy(relation.order);
  return {.rows = std::move(rows),
          .order = std::move(order),
          .columns = std::move(columns),
          .ignores_case = relation.ignores_case};
}

FromItem ReadNamed(const syntax::Table& table, SelectBinder& selects) {
  Builder& builder = selects.builder();
  if (const Relation* item = selects.FindWithItem(table.name)) {
    return ReadRelation(*item, builder, table.token);
  }
  const StreamDefinition& stream =
      FindStream(selects.streams(), table.name, builder.tokens().place(table.token));
  return {.rows = Rows(&stream, builder, table.token),
          .stream = &stream,
          .ignores_case = stream.inferred};
}

// A change to a hidden column alone is no change.
void LogChanges(FromItem& source, TokenIndex token) {
  OwnColumns(source);
  InputColumns intake(source.rows, token);
  std::vector<ExprPtr> outputs;
  for (uint32_t i = 0; i < source.columns.size(); ++i) {
    const Column& column = source.columns[i];
    if (column.hidden) continue;
    outputs.push_back(MakeColumn(intake.Add(MakeColumn(i, column.type)), column.type));
  }
  std::erase_if(source.columns, [](const Column& column) { return column.hidden; });
  for (const auto& [name, type] :
       {std::pair("_diff", TypeId::kInt32), std::pair("_time", TypeId::kTimestampTz)}) {
    outputs.push_back(MakeColumn(outputs.size(), type));
    AddColumn(source, name, type);
  }
  source.rows =
      Rows({Read(intake.Finish(ChangeLog()), std::move(outputs))}, source.rows.builder(), token);
}

void ApplyFunction(const syntax::Table& table, FromItem& source, SelectBinder& selects) {
  if (source.windows) source.rows = AddWindows(source.rows, *source.windows);
  source.windows.reset();
  source.order.clear();
  if (table.function == TableFunction::kChanges) {
    LogChanges(source, table.token);
    return;
  }
  const Scope scope = source.MakeScope();
  ExpressionBinder binder(selects.builder(), selects, scope, {.name = "FROM"});
  source.windows = BindWindowing(table, scope.size(), binder);
  source.columns.reserve(source.columns.size() + 2);
  AddColumn(source, "window_start", source.windows->bound_type());
  AddColumn(source, "window_end", source.windows->bound_type());
}

FromItem ReadTable(const syntax::Table& table, SelectBinder& selects, const Scope* outer) {
  if (table.input) return BindFrom(*table.input, selects, outer);
  if (table.call)
    return ReadRelation(BindSetTable(table, selects, outer), selects.builder(), table.token);
  if (!table.subquery) return ReadNamed(table, selects);
  return ReadRelation(selects.BindSettled(*table.subquery, outer), selects.builder(), table.token);
}

}  // namespace

Scope FromItem::MakeScope() const {
  return {.alias = alias,
          .stream = stream,
          .columns = columns,
          .is_value = is_value,
          .ignores_case = ignores_case};
}

FromItem BindFrom(const syntax::Table& table, SelectBinder& selects, const Scope* outer) {
  const Tokens& tokens = selects.builder().tokens();
  FromItem source = ReadTable(table, selects, outer);
  if (table.input) ApplyFunction(table, source, selects);
  ApplyAliases(table, source, tokens);
  source.is_value = table.call && source.columns.size() == 1;
  return source;
}

void CheckAliases(const syntax::Table& table, size_t columns, const Tokens& tokens) {
  if (table.column_aliases.size() <= columns) return;
  throw Error(sqlstate::kInvalidColumnReference,
              fmt::format("\"{}\" has {} columns, but {} names are given for them", table.alias,
                          columns, table.column_aliases.size()))
      .At(tokens.place(table.token));
}

}  // namespace weir
