// Binds a FROM: gives the columns of all its items one numbering, makes the tree of its joins, and
// says which names each part of the SELECT can see.
#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>
#include <span>
#include <vector>

#include "queries/bind/joins/join_tree.h"
#include "queries/bind/scope.h"
#include "queries/bind/select/source.h"

namespace weir {

class Subquery;

class FromClause {
 public:
  FromClause(const syntax::SimpleSelect& select, SelectBinder& selects, const Scope* outer);
  FromClause(const FromClause&) = delete;
  FromClause& operator=(const FromClause&) = delete;

  // A view of this object.
  Scope MakeScope() const;

  JoinTree tree;
  Orderings order;                 // That a subquery asked for, if it is the only item.
  std::vector<Windowing> windows;  // Of the items that have them.
  bool ignores_case = false;

 private:
  // An item or a join. Its names are the last of `tables_` and `visible_`, from these places on.
  struct Item {
    JoinTree tree;
    ConditionTerms
        terms;  // Of a correlated subquery, for the join that it is the right operand of.
    // The rows that such a subquery computes its aggregates in, to be joined before it is.
    std::optional<JoinTree> groups;
    uint32_t first_column = 0;
    uint32_t first_read = 0;  // The first column that it has or reads.
    size_t first_table = 0;
    size_t first_visible = 0;
  };

  // `earlier` is what is before the last comma. It is used up if the table begins with an item that
  // may read it, and can as well be joined to it there.
  Item Bind(const syntax::Table& table, std::optional<Item>* earlier = nullptr);
  Item BindLateral(const syntax::Table& table);
  Item BindJoin(const syntax::Table& table, std::optional<Item>* earlier);
  Item Combine(JoinKind kind, Item left, Item right, ConditionTerms terms, TokenIndex token) const;
  void CheckLateral(const syntax::Join& join, const Item& left, const Item& right) const;

  // Returns the equalities of USING or NATURAL, and makes one column of each two.
  ConditionTerms MergeColumns(const syntax::Join& join, const Item& left, const Item& right);
  void NameJoin(const syntax::Table& table, const Item& item);

  Item Begin(TokenIndex token);
  void AddTable(const Scope& scope, TokenIndex token);
  void AddVisible(const Scope& scope);
  Scope ScopeFrom(size_t first_table, size_t first_visible) const;
  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  SelectBinder& selects_;
  Builder& builder_;
  const Scope* outer_;
  bool joins_ = false;
  size_t items_ = 0;
  uint32_t width_ = 0;
  absl::InlinedVector<Scope, 2> tables_;
  std::vector<JoinedColumn> visible_;  // Without a qualifier, in the order of `*`.
  // What those two view.
  std::vector<Schema> schemas_;
  std::vector<std::vector<JoinedColumn>> lists_;
};

}  // namespace weir
