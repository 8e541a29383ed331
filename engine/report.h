// What has happened to the rows so far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weir {

// One kind of trouble: an exact count, and the first few cases in words.
struct Tally {
  static constexpr size_t kMaxExamples = 5;

  void Add(const Tally& later);
  void Subtract(const Tally& part);
  // For more examples.
  size_t room() const { return kMaxExamples - examples.size(); }

  uint64_t count = 0;
  std::vector<std::string> examples;
};

struct Report {
  void Add(const Report& later);

  uint64_t events = 0;  // Rows that reached the queries.
  uint64_t results = 0;
  uint64_t misses = 0;  // Candidates that an index named and that did not match.
  Tally rejects;
  Tally late;
  Tally query_errors;
  // Of rows that were then taken back, such as a ratio whose divisor was 0 for a while. A commit
  // subtracts them, so that the count does not depend on batching.
  Tally passing_errors;
  Tally failed_queries;  // To keep the state of the others within the memory budget.
};

}  // namespace weir
