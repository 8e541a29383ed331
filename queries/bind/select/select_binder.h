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

// Serves one statement. Within an expression, a SELECT may name the columns of `outer`.
class SelectBinder {
 public:
  SelectBinder(Builder& builder, StreamNames& streams) : builder_(builder), streams_(streams) {}

  SelectPlan Bind(const syntax::Select& select);
  // The value of a kSubquery.
  ExprPtr BindScalar(const syntax::Expr& subquery, const Scope& outer);
  // With no output of unknown type.
  Relation BindSettled(const syntax::Select& select, const Scope* outer);

  // Null if no WITH in force has the name.
  const Relation* FindWithItem(const std::string& name) const;
  Builder& builder() const { return builder_; }
  StreamNames& streams() const { return streams_; }

 private:
  Relation BindRelation(const syntax::Select& select, const Scope* outer);
  void BindWithItem(const syntax::Table& item, const Scope* outer);
  Relation BindBody(const syntax::SimpleSelect& select, const Scope* outer);
  Relation BindBody(const syntax::Values& values, const Scope* outer);
  Relation BindBody(const syntax::UnionAll& all, const Scope* outer);
  void CastColumn(Relation& relation, size_t column, Type type);

  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  Builder& builder_;
  StreamNames& streams_;
  // The items of each WITH in force, the innermost last.
  std::vector<absl::flat_hash_map<std::string, std::unique_ptr<Relation>>> with_items_;
};

// The refusal of a subquery in an expression that reads more than its one row.
Error SubqueryOfManyRows(const Scope& outer, const Tokens& tokens);

}  // namespace weir
