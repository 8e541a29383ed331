// Turns a SELECT into branches. What reads a subquery is applied to each branch of it, with that
// branch's outputs in place of columns, so no subquery is left. What needs more than one row at a
// time becomes an operation, which further branches read.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <string>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/bind/scope.h"
#include "queries/bind/select/relation.h"
#include "queries/parse/syntax.h"
#include "queries/planner.h"

namespace weir {

struct Correlation;

// Serves one statement. Within an expression, a SELECT may name the columns of `outer`.
class SelectBinder {
 public:
  SelectBinder(Builder& builder, StreamNames& streams) : builder_(builder), streams_(streams) {}

  SelectPlan Bind(const syntax::Select& select);
  // With no output of unknown type. `correlation` is as for BindSimpleSelect.
  Relation BindSettled(const syntax::Select& select, const Scope* outer,
                       Correlation* correlation = nullptr);

  // Null if no WITH in force has the name.
  const Relation* FindWithItem(const std::string& name) const;
  Builder& builder() const { return builder_; }
  StreamNames& streams() const { return streams_; }

 private:
  Relation BindRelation(const syntax::Select& select, const Scope* outer,
                        Correlation* correlation = nullptr);
  void BindWithItem(const syntax::Table& item, const Scope* outer);
  Relation BindBody(const syntax::Values& values, const Scope* outer);
  Relation BindBody(const syntax::SetOperations& all, const Scope* outer);
  // Gives the columns of the two operands the same types.
  void MatchColumns(Relation& left, Relation& right, const syntax::SetOperator& op);
  void CastColumn(Relation& relation, size_t column, Type type);

  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  Builder& builder_;
  StreamNames& streams_;
  // The items of each WITH in force, the innermost last.
  std::vector<absl::flat_hash_map<std::string, std::unique_ptr<Relation>>> with_items_;
};

}  // namespace weir
