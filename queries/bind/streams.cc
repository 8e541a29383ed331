#include "queries/bind/streams.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "queries/bind/expression_binder.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/type_names.h"

namespace weir {
namespace {

void RefuseGeneratedInputs(const Expr& expr, const Schema& schema, Place place) {
  if (expr.kind == Expr::Kind::kColumn && schema[expr.index].generated) {
    throw Error(sqlstate::kInvalidDefinition,
                fmt::format("a generated column cannot read generated column \"{}\"",
                            schema[expr.index].name))
        .At(place)
        .Hint("repeat its expression instead");
  }
  for (const ExprPtr& argument : expr.arguments) RefuseGeneratedInputs(*argument, schema, place);
}

}  // namespace

const StreamDefinition& FindStream(StreamNames& streams, std::string_view name, Place place) {
  try {
    if (const StreamDefinition* stream = streams.Find(name)) return *stream;
  } catch (const Error& error) {
    throw error.At(place);
  }
  const std::string hint = DidYouMean(name, streams.List());
  throw Error(sqlstate::kUndefinedRelation, fmt::format("stream \"{}\" does not exist", name))
      .At(place)
      .Hint(hint.empty() ? "declare it with CREATE STREAM, or give it a file with --input" : hint);
}

void BindColumns(std::span<const syntax::ColumnDefinition> columns, Builder& builder,
                 StreamNames& streams, StreamDefinition& stream) {
  const Tokens& tokens = builder.tokens();
  if (columns.empty())
    throw Error(sqlstate::kSyntax, fmt::format("a {} needs a column", KindName(KindOf(stream))))
        .At(tokens.place(0));
  if (columns.size() > kMaxColumns) {
    throw TooManyColumns().At(tokens.place(columns[kMaxColumns].token));
  }
  for (const syntax::ColumnDefinition& column : columns) {
    if (std::ranges::find(stream.schema, column.name, &Column::name) != stream.schema.end()) {
      throw Error(sqlstate::kDuplicateColumn,
                  fmt::format("column \"{}\" is declared twice", column.name))
          .At(tokens.place(column.token));
    }
    stream.schema.push_back({.name = column.name,
                             .type = BindType(column.type, tokens),
                             .not_null = column.not_null,
                             .generated = column.generator.has_value()});
  }

  const Scope scope{.alias = stream.name, .stream = &stream};
  SelectBinder subqueries(builder, streams);
  ExpressionBinder binder(builder, subqueries, scope, {.name = "a generated column"});
  stream.generators.resize(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].generator) continue;
    const Operand value = binder.Bind(*columns[i].generator);
    stream.generators[i] = builder.Cast(value, stream.schema[i].type, CastContext::kAssignment);
    builder.Spend(stream.generators[i]->nodes, value.token);
    RefuseGeneratedInputs(*stream.generators[i], stream.schema, tokens.place(value.token));
  }
}

Error TooManyColumns() {
  return {sqlstate::kLimitExceeded, fmt::format("more than {} columns", kMaxColumns)};
}

}  // namespace weir
