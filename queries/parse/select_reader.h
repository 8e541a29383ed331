// Reads a SELECT from PostgreSQL's parse tree. from_reader.cc has the methods that read FROM.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <vector>

#include "queries/parse/expression_reader.h"

namespace weir {

class SelectReader : public ExpressionReader {
 public:
  using ExpressionReader::ExpressionReader;

  syntax::Select ReadSelect(const Node& node) final;
  // As Select::rereads, of all that it has read.
  bool Rereads() const;

 private:
  syntax::SetOperations ReadSetOperations(const Node& node);
  syntax::SimpleSelect ReadSimpleSelect(const Node& node);
  void ReadOrderAndLimit(const Node& node, syntax::Select& select);
  syntax::GroupItem ReadGroupItem(const Node& wrapped);
  syntax::GroupItem ReadGroupItems(syntax::GroupItem::Kind kind, const Node* list,
                                   TokenIndex token);

  // `depth` counts the joins that it is within.
  syntax::Table ReadFromItem(const Node& node, size_t depth);
  std::unique_ptr<syntax::Join> ReadJoin(const Node& node, size_t depth);
  syntax::Table ReadFunctionInFrom(const Node& node);
  // The name, the subquery or the call that is the first argument of a function in FROM.
  syntax::Table ToTable(syntax::Expr expr) const;
  syntax::Table ReadWithItem(const Node& node);
  std::unique_ptr<syntax::Select> ReadNested(const Node& wrapped);
  std::vector<std::string> ReadNames(const Node* list) const;

  std::vector<std::string> with_names_;
  absl::flat_hash_map<std::string, size_t> reads_;  // Of each name in FROM.
};

}  // namespace weir
