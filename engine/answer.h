// Rows that a statement gives at once: a plan, or those of a SELECT that reads no stream.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/arena.h"
#include "core/columns/results.h"
#include "queries/plan.h"

namespace weir {

class Answer {
 public:
  static Answer OfPlan(const std::vector<std::string>& lines);
  // Nothing if every branch reads a stream. Throws if a value cannot be computed.
  static std::optional<Answer> OfConstantRows(const std::string& query, const SelectPlan& select);

  const std::vector<std::string>& column_names() const { return column_names_; }
  // Views this answer.
  ResultBatch results() const;

  // Whether its query has since been dropped or replaced.
  bool withdrawn() const { return *withdrawn_; }
  const std::shared_ptr<bool>& withdrawn_flag() const { return withdrawn_; }

 private:
  Answer(std::string query, std::vector<std::string> column_names)
      : query_(std::move(query)), column_names_(std::move(column_names)) {}

  std::string query_;
  std::vector<std::string> column_names_;
  Batch rows_;
  Arena arena_;
  std::shared_ptr<bool> withdrawn_ = std::make_shared<bool>(false);
};

}  // namespace weir
