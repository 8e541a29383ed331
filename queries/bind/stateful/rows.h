// The rows of a SELECT, part of the way through its clauses. Expressions are bound once, over one
// numbering of columns; each branch says how it computes those columns from what it reads.
#pragma once

#include <absl/container/inlined_vector.h>

#include <span>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

struct Ordering {
  ExprPtr value;
  bool descending = false;
  bool nulls_first = false;
};
using Orderings = std::vector<Ordering>;

class Rows {
 public:
  using Branches = absl::InlinedVector<Branch, 1>;

  // The columns are the stream's. With no stream, there is one row and no column.
  Rows(const StreamDefinition* stream, Builder& builder, TokenIndex token);
  // The columns are the outputs. One that is null, in every branch, cannot be read.
  Rows(std::vector<Branch> branches, Builder& builder, TokenIndex token);
  Rows(Branches branches, const Rows& like);

  // Keeps the rows for which `condition` holds.
  void Filter(const ExprPtr& condition);
  // Branches with these outputs.
  std::vector<Branch> Project(std::vector<ExprPtr> exprs) const;
  std::vector<Branch> TakeBranches();
  // Numbers the columns from `first`.
  void Shift(uint32_t first);
  // All the rows of an operation, as part of the same SELECT.
  Rows Reading(std::shared_ptr<const Operation> operation, std::vector<ExprPtr> outputs) const;

  size_t width() const;
  // Whether a column can be read. If not, Column is null.
  bool Has(uint32_t column) const;
  ExprPtr Column(uint32_t column) const;
  std::vector<ExprPtr> Columns(std::span<const uint32_t> columns) const;
  Orderings OrderBy(std::span<const SortKey> keys) const;
  // Null unless every branch has the same constant for it.
  ExprPtr ConstantAt(uint32_t column) const;
  bool CanFail(const Expr& expr) const;
  bool changes() const;
  // Null if it has none.
  ClockPtr ClockOf(const ExprPtr& expr) const;
  ClockPtr ClockAt(uint32_t column) const;

  std::span<const Branch> branches() const { return branches_; }
  Builder& builder() const { return *builder_; }
  TokenIndex token() const { return token_; }

 private:
  // `expr`, in terms of what the branch reads.
  ExprPtr In(const Branch& branch, const ExprPtr& expr) const;

  Branches branches_;
  bool bare_ = false;  // There is one branch, and the columns are those that it reads.
  Builder* builder_;
  TokenIndex token_;
};

// A branch that reads all the rows of an operation.
Branch Read(std::shared_ptr<const Operation> operation, std::vector<ExprPtr> outputs);

// A date as a timestamp, and anything else as it is.
ExprPtr DateToTimestamp(const ExprPtr& value);

}  // namespace weir
