// The results that stateful operators give in one step. They wait until all shards have run, and
// are then netted and put in order.
#pragma once

#include <cstdint>
#include <vector>

#include "core/arena.h"
#include "core/columns/results.h"
#include "queries/shared/projector.h"

namespace weir {

// Those of one task.
class HeldResults {
 public:
  // Copies them. With `net`, they are netted even where their shape says there is no need.
  void Add(const SharedPlan& plan, const Projection& projection, bool net);
  size_t size() const { return size_; }
  // Hands them over to `step`, which views their rows, and appends to `needs_netting` a flag for
  // each part.
  void MoveTo(ResultBatch& step, std::vector<bool>& needs_netting);
  void Clear();

 private:
  Arena arena_;
  std::vector<ResultBatch::Part> parts_;
  // A list for each Add, since one that grew to millions would be copied again and again.
  std::vector<std::vector<ResultBatch::Result>> results_;
  size_t size_ = 0;
  std::vector<bool> needs_netting_;
};

// Removes each pair of an addition and a retraction of the same row of the same query. The columns
// that are there only for the order tell rows apart if `shows_order`.
void Net(ResultBatch& step, const std::vector<bool>& needs_netting, bool shows_order);
// Retractions come first, and each query's rows in its order, if it has one. Ties stay as they are.
void PutInOrder(ResultBatch& step);

}  // namespace weir
