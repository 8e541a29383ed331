#include "queries/bind/tables/table_columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/expressions/cast.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/streams.h"

namespace weir {

void BindTableElements(const syntax::TableElements& elements, Builder& builder,
                       StreamNames& streams, StreamDefinition& table) {
  table.is_table = table.traits.changes = true;
  BindColumns(elements.columns, builder, streams, table);
  for (const syntax::ColumnName& name : elements.key) {
    const Place place = builder.tokens().place(name.token);
    const uint32_t column = FindColumn(table, name.name, place);
    if (std::ranges::count(table.key, column) > 0) {
      throw Error(sqlstate::kDuplicateColumn,
                  fmt::format("column \"{}\" is in the primary key twice", name.name))
          .At(place);
    }
    table.key.push_back(column);
    table.schema[column].not_null = true;
  }

  const Scope no_columns;
  SelectBinder subqueries(builder, streams);
  ExpressionBinder binder(builder, subqueries, no_columns, {.name = "DEFAULT"});
  for (size_t i = 0; i < table.schema.size(); ++i) {
    const std::optional<syntax::Expr>& value = elements.defaults[i];
    table.defaults.push_back(value ? BindAssigned(binder.Bind(*value), table.schema[i], builder)
                                   : MakeNull(table.schema[i].type));
  }
}

const StreamDefinition& FindTable(StreamNames& streams, const Name& name) {
  const StreamDefinition* table = nullptr;
  try {
    table = streams.Find(name.text);
  } catch (const Error& error) {
    throw error.At(name.place);
  }
  if (table == nullptr) {
    const std::string hint = DidYouMean(name.text, streams.List());
    throw Error(sqlstate::kUndefinedRelation, fmt::format("table \"{}\" does not exist", name.text))
        .At(name.place)
        .Hint(hint.empty() ? "declare it with CREATE TABLE" : hint);
  }
  if (table->is_table) return *table;
  throw Error(sqlstate::kWrongObjectType,
              fmt::format("\"{}\" is a {}, not a table", name.text, KindName(KindOf(*table))))
      .At(name.place)
      .Hint(table->is_query ? "a query's rows follow from those that it reads"
                            : "a stream gets its rows from a source or from --input");
}

uint32_t FindColumn(const StreamDefinition& table, std::string_view name, Place place) {
  const auto found = std::ranges::find(table.schema, name, &Column::name);
  if (found != table.schema.end()) return found - table.schema.begin();
  std::vector<std::string_view> names;
  for (const Column& column : table.schema) names.emplace_back(column.name);
  throw Error(sqlstate::kUndefinedColumn,
              fmt::format("table \"{}\" has no column \"{}\"", table.name, name))
      .At(place)
      .Hint(DidYouMean(name, names));
}

ExprPtr BindAssigned(const Operand& value, const Column& column, Builder& builder) {
  const Place place = builder.tokens().place(value.token);
  if (column.generated) {
    throw Error(sqlstate::kGeneratedAlways, fmt::format("column \"{}\" is generated", column.name))
        .At(place)
        .Hint("leave it out, or write DEFAULT");
  }
  if (!CanCast(value.type, column.type, CastContext::kAssignment)) {
    throw Error(sqlstate::kTypeMismatch,
                fmt::format("column \"{}\" is of type {}, but the value is of type {}", column.name,
                            ToString(column.type), ToString(value.type)))
        .At(place)
        .Hint(fmt::format("write the cast, as in (...)::{}", ToString(column.type)));
  }
  return builder.Cast(value, column.type, CastContext::kAssignment);
}

}  // namespace weir
