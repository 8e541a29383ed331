// Finds which queries each row of a batch satisfies, in one pass for all of them.
//
// The grouped filter names candidates, which become the rows' lineage. The router then clears the
// bits of those that do not hold. No work is done for a query that the index did not name.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/columns/batch.h"
#include "eddy/grouped_filter.h"
#include "eddy/lineage.h"
#include "eddy/router.h"

namespace weir {

// One worker's eddy for one stream. Workers share the grouped filter, and each learns its own
// routes.
class Eddy {
 public:
  // The matches are ordered by row. Both are valid only during the call.
  using Output = absl::FunctionRef<void(std::span<const LineageWord> matches,
                                        std::vector<RowFailure>& failures)>;

  // With a seed, routes are random.
  explicit Eddy(const GroupedFilter& filters, std::optional<uint64_t> random_seed = std::nullopt)
      : filters_(filters), router_(filters, keys_, random_seed) {}

  // Calls `output` for one run of rows after another. Runs are short where rows have many
  // candidates, which keeps memory small. Returns how many candidates did not match.
  uint64_t Route(const Batch& batch, Output output);

 private:
  // The slots of the postings that pass the sieve, valid until the next call.
  std::span<const QuerySlot> Sift(const Candidates::Run& run);
  // `certain` are more matches of the same rows.
  uint64_t RouteLineage(std::span<const LineageWord> certain, Output output);
  void MatchAll(uint32_t rows, Output output);

  const GroupedFilter& filters_;
  BatchKeys keys_;
  Router router_;
  Tree::Scratch scratch_;
  Candidates unsorted_;
  Candidates candidates_;
  std::vector<uint32_t> row_starts_;
  std::vector<QuerySlot> sifted_;
  Lineage lineage_;
  std::vector<LineageWord> all_words_;
  std::vector<LineageWord> merged_;
  std::vector<RowFailure> failures_;
};

}  // namespace weir
