// Turns a SELECT into branches. What reads a subquery is bound once for each branch of it, with
// that branch's outputs in place of columns, so no subquery is left.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <string>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/bind/scope.h"
#include "queries/parse/syntax.h"
#include "queries/plan.h"
#include "queries/planner.h"

namespace weir {

// Serves one statement.
class SelectBinder {
 public:
  SelectBinder(Builder& builder, StreamNames& streams) : builder_(builder), streams_(streams) {}

  SelectPlan Bind(const syntax::Select& select) { return BindSettled(select, nullptr); }

  // The value of a kSubquery, which may name the columns of `outer`.
  ExprPtr BindScalar(const syntax::Expr& subquery, const Scope& outer);

 private:
  // A plan whose literal outputs may still be of unknown type, for a UNION to decide.
  struct Relation : SelectPlan {
    Operand Output(const Branch& branch, size_t column) const {
      return Operand::Of(branch.outputs[column], tokens[column]);
    }
    absl::InlinedVector<TokenIndex, 8> tokens;  // Where each column is written.
  };

  SelectPlan BindSettled(const syntax::Select& select, const Scope* outer);
  Relation BindRelation(const syntax::Select& select, const Scope* outer);
  Relation BindBody(const syntax::SimpleSelect& select, const Scope* outer);
  Relation BindBody(const syntax::Values& values, const Scope* outer);
  Relation BindBody(const syntax::UnionAll& all, const Scope* outer);

  // Adds the branch that `select` makes of `input`, whose columns are those of `scope`.
  void BindBranch(const syntax::SimpleSelect& select, const Branch& input, const Scope& scope,
                  Relation& relation);
  void AddColumn(Relation& relation, std::string_view name, TokenIndex token) const;
  void CastColumn(Relation& relation, size_t column, Type type);

  const SelectPlan* FindWithItem(const std::string& name) const;
  // The names of a subquery's columns, once the table's aliases have replaced the first few.
  std::vector<std::string> Rename(std::vector<std::string> names, const syntax::Table& table) const;
  void CheckAliases(const syntax::Table& table, size_t columns) const;

  Place PlaceOf(TokenIndex token) const { return builder_.tokens().place(token); }

  Builder& builder_;
  StreamNames& streams_;
  // The items of each WITH in force, the innermost last.
  std::vector<absl::flat_hash_map<std::string, std::unique_ptr<SelectPlan>>> with_items_;
};

}  // namespace weir
