// Plans INSERT, UPDATE, DELETE and TRUNCATE. insert_binder.cc has the methods for INSERT.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/bind/scope.h"
#include "queries/parse/cursor.h"
#include "queries/parse/shape_cache.h"
#include "queries/parse/table_grammar.h"
#include "queries/planner.h"

namespace weir {

// Serves one statement.
class ModificationBinder {
 public:
  ModificationBinder(Cursor& cursor, ShapeCache& shapes, Overloads& overloads, StreamNames& streams,
                     const FunctionCatalog& functions)
      : cursor_(cursor),
        tokens_(cursor.tokens()),
        shapes_(shapes),
        streams_(streams),
        builder_(tokens_, overloads, functions) {}

  // Nothing if the cursor is at another kind of statement.
  std::optional<Modification> Bind();

 private:
  void BindUpdate();
  void BindTruncate();
  Name ReadTableName();
  void SetTable(const Name& name);
  void BindAssignments(std::span<const syntax::Assignment> assignments,
                       const std::optional<syntax::Expr>& where, const Scope& scope,
                       Builder& builder);

  void BindInsert();
  // The columns that the rows give, if the statement lists them.
  std::vector<uint32_t> ReadTargets();
  // False, having done nothing, unless the tokens are VALUES and its rows.
  bool BindValues(const Tokens& source, std::vector<uint32_t> targets);
  ExprPtr BindCell(const Tokens& cell, uint32_t column);
  void BindSelect(const Tokens& source, std::vector<uint32_t> targets);
  void BindOnConflict(const Tokens& clause, const std::string& alias);
  // For rows of `width` values. With no list, they are for the first columns.
  void CompleteTargets(std::vector<uint32_t>& targets, size_t width, Place place) const;
  // Gives the targets room for so many rows, and the other columns their defaults.
  void LayOutRows(std::span<const uint32_t> targets, uint32_t rows);
  void Store(const Expr& value, Vector& column, uint32_t row);

  Builder BuilderFor(const Tokens& part) const {
    return {part, builder_.overloads(), builder_.functions()};
  }

  Cursor& cursor_;
  Tokens tokens_;
  ShapeCache& shapes_;
  StreamNames& streams_;
  Builder builder_;
  Modification plan_;
};

}  // namespace weir
