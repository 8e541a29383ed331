// Reads expressions and types from PostgreSQL's parse tree. For the readers of the rest.
// call_reader.cc has the methods that read calls, windows and orders.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "queries/parse/postgres.h"
#include "queries/parse/syntax.h"

namespace weir {

class ExpressionReader {
 public:
  ExpressionReader(const ParseTree& tree, const Tokens& tokens) : tree_(tree), tokens_(tokens) {}
  virtual ~ExpressionReader() = default;

  syntax::Expr ReadExpr(const Node& wrapped);
  syntax::TypeName ReadType(const Node& node);
  // The text of {"String": {...}}.
  std::string_view ReadString(const Node& wrapped) const;
  // `node` itself, which is refused unless it is of this type.
  const Node& Expect(const Node& node, std::string_view type) const;
  const Tokens& tokens() const { return tokens_; }

 protected:
  // Appends the items of `list`, which may be null.
  void ReadExprs(const Node* list, std::vector<syntax::Expr>& out);
  std::optional<syntax::Expr> ReadOptional(const Node* wrapped);
  std::vector<syntax::SortItem> ReadOrder(const Node* list);
  syntax::WindowDefinition ReadWindow(const Node& node);
  virtual syntax::Select ReadSelect(const Node& node) = 0;
  Error Refusal(const Node& node) const;

 private:
  // Each fills in `expr` from one type of node.
  void ReadConstant(const Node& node, syntax::Expr& expr);
  void ReadColumn(const Node& node, syntax::Expr& expr);
  void ReadParameter(const Node& node, syntax::Expr& expr);
  void ReadOperator(const Node& node, syntax::Expr& expr);
  void ReadConnective(const Node& node, syntax::Expr& expr);
  void ReadCall(const Node& node, syntax::Expr& expr);
  void ReadGrouping(const Node& node, syntax::Expr& expr);
  void ReadValueFunction(const Node& node, syntax::Expr& expr);
  void ReadNamedArgument(const Node& node, syntax::Expr& expr);
  void ReadCast(const Node& node, syntax::Expr& expr);
  void ReadNullTest(const Node& node, syntax::Expr& expr);
  void ReadBooleanTest(const Node& node, syntax::Expr& expr);
  void ReadCase(const Node& node, syntax::Expr& expr);
  void ReadCoalesce(const Node& node, syntax::Expr& expr);
  void ReadExtreme(const Node& node, syntax::Expr& expr);
  void ReadArray(const Node& node, syntax::Expr& expr);
  void ReadRow(const Node& node, syntax::Expr& expr);
  void ReadSubscripts(const Node& node, syntax::Expr& expr);
  void ReadSubquery(const Node& node, syntax::Expr& expr);

  std::unique_ptr<syntax::CallClauses> ReadCallClauses(const Node& call);
  std::optional<syntax::Frame> ReadFrame(const Node& window);

  // The name of a function, operator or type, which only pg_catalog may qualify.
  std::string_view ReadCatalogName(const Node& list, TokenIndex token) const;

  const ParseTree& tree_;
  const Tokens& tokens_;
};

}  // namespace weir
