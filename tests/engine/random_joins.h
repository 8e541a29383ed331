// Random joins of the streams a, b and c, in SQL that PostgreSQL runs too, and rows for them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/random_text.h"

namespace weir::testing {

class RandomJoins {
 public:
  static constexpr const char* kColumns = "(ts timestamptz, k int, v int, w text)";
  static constexpr const char* kOptions = "WITH (event_time = 'ts', lateness = '3 seconds')";

  explicit RandomJoins(uint64_t seed) : random_(seed) {}

  // It reads from two to `most_inputs` relations, and has the word "interval" if it waits on time.
  std::string Query(size_t most_inputs);
  // Values for VALUES, of about that second. None is late if the seconds never go back.
  std::string Row(int second);
  size_t Below(size_t limit) { return random_.Below(limit); }

 private:
  // These three give the columns of a stream.
  std::string Relation(size_t inputs);
  std::string Select(size_t inputs);
  std::string SetOperation(size_t inputs);

  std::string Subquery(const std::string& outer, size_t inputs);
  std::string Condition(const std::string& left, const std::string& right, bool needs_equality);
  std::string NewAlias() { return "t" + std::to_string(++aliases_); }

  RandomText random_;
  size_t aliases_ = 0;
  bool prefers_bounds_ = false;
};

}  // namespace weir::testing
