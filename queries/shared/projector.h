// Computes the outputs of the readers that rows have matched, once for each shape.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/columns/results.h"
#include "eddy/router.h"
#include "queries/shared/node.h"

namespace weir {

// A view.
struct Projection {
  struct Match {
    SharedPlan::Reader reader;
    uint32_t row;
    QuerySlot slot;
  };
  struct ForNode {
    const OperatorNode* node;
    Changes changes;
    RowIndexes rows;  // That they were computed from.
  };

  ResultBatch results;
  std::vector<Match> matches;  // One for each result.
  std::vector<ForNode> for_nodes;
};

// Belongs to one worker.
class Projector {
 public:
  // Valid until the next call. A match whose outputs fail is added to `failures` instead.
  const Projection& Project(const SharedPlan& plan, const Changes& input,
                            std::span<const LineageWord> matches,
                            std::vector<RowFailure>& failures);

 private:
  static constexpr uint32_t kNone = ~0U;
  using Match = Projection::Match;

  // What one shape has to compute.
  struct Work {
    ShapeId shape = 0;
    uint32_t part = kNone;  // Of the results, unless its rows go to a node.
    std::vector<uint32_t> rows;
    std::vector<uint32_t> parameter_rows;
    // For a node.
    std::vector<IntakeId> intakes;
    std::vector<QuerySlot> slots;
    bool once_per_intake = false;
    std::vector<uint64_t> last_sent;  // By intake: the row, as counted by `first_row_`.
  };

  void FindReaders(const SharedPlan& plan, std::span<const LineageWord> matches);
  void AssignWork(const SharedPlan& plan, const Changes& input);
  bool IsRepeat(Work& work, const Match& match) const;
  Work& WorkOf(const SharedPlan& plan, ShapeId shape);
  // Returns whether any value is an error.
  bool Compute(const Shape& shape, const Batch& batch, const Work& work, Batch& outputs);
  void ComputeForNode(const Shape& shape, const Changes& input, const Work& work,
                      std::vector<RowFailure>& failures);
  void RemoveFailedResults(std::vector<RowFailure>& failures);

  std::vector<uint32_t> work_of_shape_;
  std::vector<Work> work_;  // With spares.
  size_t shapes_ = 0;
  uint64_t first_row_ = 1;  // Counts the rows of all calls.
  uint32_t parts_ = 0;
  std::vector<uint32_t> kept_;
  Projection projection_;
  Arena arena_;
};

}  // namespace weir
