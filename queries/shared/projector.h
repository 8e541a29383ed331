// Computes the select lists of the queries that rows have matched, once for each shape.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/columns/results.h"
#include "eddy/router.h"
#include "queries/shared/shared_plan.h"

namespace weir {

// Belongs to one worker.
class Projector {
 public:
  // Valid until the next call. A match whose select list fails is added to `failures` instead.
  const ResultBatch& Project(const SharedPlan& plan, const Batch& batch,
                             std::span<const LineageWord> matches,
                             std::vector<RowFailure>& failures);

 private:
  static constexpr uint32_t kNoPart = ~0U;

  struct Match {
    SharedPlan::Member member;
    uint32_t row;
    QuerySlot slot;
  };
  // What one shape has to compute.
  struct Inputs {
    ShapeId shape = 0;
    std::vector<uint32_t> rows;
    std::vector<uint32_t> parameter_rows;
  };

  ResultBatch::Result Assign(const Match& match);
  // Returns whether any value is an error.
  bool Compute(const Shape& shape, const Batch& batch, const Inputs& inputs,
               ResultBatch::Part& part);
  void RemoveFailures(std::vector<RowFailure>& failures);

  std::vector<Match> matches_;
  std::vector<uint32_t> part_of_shape_;
  std::vector<Inputs> inputs_;  // For each part, and spares.
  size_t parts_ = 0;
  ResultBatch results_;
  Arena arena_;
};

}  // namespace weir
