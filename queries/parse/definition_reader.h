// Reads the definition of a column of a stream or a table from PostgreSQL's parse tree.
#pragma once

#include "queries/parse/select_reader.h"

namespace weir {

class ColumnDefinitionReader : public SelectReader {
 public:
  using SelectReader::SelectReader;

  // The items of the list that was parsed after kColumnListPrefix, unwrapped.
  std::vector<const Node*> ItemsOf(const ParseTree& tree) const;
  // Leaves unread the constraints that only a table may have.
  syntax::ColumnDefinition ReadColumnDefinition(const Node& node);
};

inline constexpr std::string_view kColumnListPrefix = "CREATE TABLE t ";

}  // namespace weir
