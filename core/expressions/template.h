// Expressions with their constants lifted out. Queries that differ only in constants share one
// template, and each is a row of its parameter table.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/columns/parameter_table.h"
#include "core/expressions/evaluate.h"
#include "core/expressions/expr.h"

namespace weir {

// Appends bytes that are the same for two expressions exactly when they differ only in constants,
// and appends views of those constants.
void Fingerprint(const Expr& expr, std::string& fingerprint, std::vector<Datum>& constants);

class Template {
 public:
  // Its parameters are the constants of `exprs`, in the order that Fingerprint finds them.
  explicit Template(std::span<const ExprPtr> exprs);

  // Expression `index` for each pair of a row of `batch` and a row of parameters. As in Frame, no
  // rows means all of them, and one row of parameters serves every row.
  Vector Evaluate(size_t index, const Batch& batch, RowIndexes rows, RowIndexes parameter_rows,
                  Arena& arena) const;
  std::string ToSql(size_t index, uint32_t parameter_row, const Schema& schema) const;

  // `expr` has no constants.
  void Append(ExprPtr expr) { exprs_.push_back(std::move(expr)); }

  const std::vector<ExprPtr>& exprs() const { return exprs_; }
  ParameterTable& parameters() { return parameters_; }
  const ParameterTable& parameters() const { return parameters_; }

 private:
  std::vector<ExprPtr> exprs_;
  ParameterTable parameters_{{}};
};

}  // namespace weir
