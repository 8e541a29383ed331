// Reads the parts of statements about tables into syntax trees, as grammar.h does for the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "queries/parse/syntax.h"

namespace weir {
namespace syntax {

struct ColumnName {
  TokenIndex token = 0;
  std::string name;
};

struct TableElements {
  std::vector<ColumnDefinition> columns;
  std::vector<std::optional<Expr>> defaults;  // For each column.
  std::vector<ColumnName> key;
};

struct Assignment {
  ColumnName column;
  std::optional<Expr> value;  // Absent for DEFAULT.
};

// An UPDATE, or with no assignments a DELETE.
struct Update {
  TokenIndex token = 0;  // Of the table's name.
  std::string table;
  std::string alias;
  std::vector<Assignment> assignments;
  std::optional<Expr> where;
};

struct OnConflict {
  std::vector<ColumnName> key;
  std::vector<Assignment> assignments;  // None for DO NOTHING.
  std::optional<Expr> where;
};

}  // namespace syntax

// The list of CREATE TABLE, with its brackets.
syntax::TableElements ParseTableElements(const Tokens& tokens);
// A whole UPDATE or DELETE.
syntax::Update ParseUpdate(const Tokens& tokens);
// From ON CONFLICT to the end of an INSERT.
syntax::OnConflict ParseOnConflict(const Tokens& tokens);
// One value of a row of VALUES.
syntax::Expr ParseValue(const Tokens& tokens);

Error RefuseReturning(Place place);

}  // namespace weir
