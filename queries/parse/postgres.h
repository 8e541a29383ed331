// PostgreSQL's parser. This is the only module that calls libpg_query.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "queries/parse/tokens.h"

namespace weir {

// A value in PostgreSQL's raw parse tree: an object, a list or a scalar. A field that is zero,
// false or empty is absent. Nodes remember whether they were read, so that whatever the reader does
// not understand can be refused. They lie in one array, each followed by its descendants.
struct Node {
  static constexpr TokenIndex kNoToken = std::numeric_limits<TokenIndex>::max();

  // Visits a node's children, and counts them as read.
  struct Iterator {
    const Node& operator*() const {
      node->read = true;
      return *node;
    }
    void operator++() { node += node->size; }
    bool operator==(const Iterator&) const = default;

    const Node* node;
  };
  Iterator begin() const { return {this + 1}; }
  Iterator end() const { return {this + size}; }

  // These count the field as read. Find returns null if it is absent; Get requires it.
  const Node* Find(std::string_view field) const;
  const Node& Get(std::string_view field) const;
  std::string_view Text(std::string_view field) const;
  // Whether a field has this text. It counts as read only if so.
  bool Accept(std::string_view field, std::string_view value) const;
  // The contents of an object such as {"ColumnRef": {...}}. Their key is their type.
  const Node& Unwrap() const { return *begin(); }
  // Counts everything below as read.
  void Ignore() const;

  size_t CountChildren() const;
  std::span<const Node> subtree() const { return {this, size}; }
  // The token of this node, or else of the first descendant that has one, or else kNoToken.
  TokenIndex FirstToken() const;

  std::string_view key;  // Empty for an item of a list.
  std::string_view text;
  int32_t number = 0;  // Also 1 for true. libpg_query drops negative integers.
  uint32_t size = 1;
  TokenIndex token = kNoToken;
  mutable bool read = false;
};

class ParseTree {
 public:
  // Parses `prefix` and then the tokens as one statement. Throws on bad syntax or deep nesting.
  ParseTree(std::string_view prefix, const Tokens& tokens);

  // Its key is its type, such as "SelectStmt".
  const Node& statement() const { return nodes_.front(); }

 private:
  std::shared_ptr<const void> strings_;  // What the nodes view.
  std::vector<Node> nodes_;
};

}  // namespace weir
