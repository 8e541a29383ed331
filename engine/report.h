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

  uint64_t count = 0;
  std::vector<std::string> examples;
};

struct Report {
  void Add(const Report& later);

  uint64_t events = 0;  // Rows that reached the queries.
  uint64_t results = 0;
  uint64_t misses = 0;  // Candidates that an index named and that did not match.
  Tally rejects;
  Tally query_errors;
};

}  // namespace weir
