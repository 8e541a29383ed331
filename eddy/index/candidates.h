// What the indexes answer: for each row, the queries that it might satisfy.
#pragma once

#include <cstdint>
#include <vector>

#include "eddy/lineage.h"

namespace weir {

// See sieve.h.
using Signature = uint64_t;

// A query in one of an index's lists.
struct [[gnu::packed, gnu::aligned(4)]] Posting {
  Signature excluded;  // It is no candidate for a row that has any of these bits.
  QuerySlot slot;
};

// In no order, and perhaps with repeats and with queries that have been dropped.
struct Candidates {
  // A list in an index, left where it is.
  struct Run {
    uint32_t row = 0;
    uint32_t count = 0;
    const Posting* postings = nullptr;
    Signature signature = 0;
  };

  std::vector<Run> runs;
  std::vector<LineageWord> words;
  std::vector<LineageWord> matches;  // Certain ones, each of one query.
};

}  // namespace weir
