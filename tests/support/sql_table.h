// Some rows, as the stream "t", over which SQL expressions are planned and evaluated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/arena.h"
#include "queries/planner.h"
#include "tests/support/postgres_server.h"

namespace weir {

class SqlTable : private StreamNames {
 public:
  // By default, one row of no columns.
  explicit SqlTable(const Schema& schema = {}, const std::vector<TextRow>& rows = {{}});

  // Throws an Error if the expression is refused.
  ExprPtr Plan(std::string_view expression);
  // Valid until the next call, and while `expr` lives.
  Vector Evaluate(const Expr& expr);
  // The text of an expression of aggregates, over all of the rows.
  std::string Aggregate(std::string_view expression);

 private:
  Branch PlanBranch(std::string_view expression);
  const StreamDefinition* Find(std::string_view name) override;
  std::vector<std::string_view> List() const override { return {}; }

  StreamDefinition stream_;
  Planner planner_;
  Arena row_memory_;
  Arena result_memory_;
  Batch rows_;
};

// A value's text, "NULL", or "error: " and what it is.
std::string Show(const Vector& values, uint32_t row);

}  // namespace weir
