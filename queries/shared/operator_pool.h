// The input columns and the aggregates of an operator that gets all that any of its members need.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "queries/plan.h"
#include "queries/shared/identity.h"
#include "queries/shared/stream.h"

namespace weir {

// `Pooled` is WindowOperator or MonitorOperator.
template <typename Pooled>
class OperatorPool {
 public:
  OperatorPool(Pooled& op, size_t columns) : op_(op), first_columns_(columns) {}

  Pooled& op() { return op_; }

  // Each returns the thing's number, and adds it if it is new. `column` is one of the stream's.
  uint32_t AddColumn(const ExprPtr& column) {
    const size_t place =
        std::ranges::find(added_columns_, column->index, &Expr::index) - added_columns_.begin();
    if (place == added_columns_.size()) {
      added_columns_.push_back(column);
      op_.AddColumn(column->type);
    }
    return first_columns_ + place;
  }
  uint32_t AddAggregate(const AggregateCall& call, const Column& result, Stream& output) {
    key_.clear();
    Identity(key_).Add(call);
    return aggregates_.Acquire(key_, [&] {
      op_.AddAggregate(call);
      output.definition.schema.push_back(result);
      output.sample.Clear();
      return std::monostate();
    });
  }

  // Makes the outputs that feed the operator give the columns that were added.
  void Widen(Template& outputs) const {
    for (const ExprPtr& column :
         std::span(added_columns_).subspan(outputs.exprs().size() - first_columns_))
      outputs.Append(column);
  }

 private:
  Pooled& op_;
  size_t first_columns_;
  std::vector<ExprPtr> added_columns_;
  InternTable<std::monostate> aggregates_;
  std::string key_;
};

}  // namespace weir
