// Seeded rows and aggregate queries, each written for Weir and for PostgreSQL.
//
// The two must give the same text: floats are multiples of a quarter, so that their sums are exact,
// numerics have one scale, and lists are fully ordered.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/support/postgres_server.h"
#include "tests/support/random_values.h"

namespace weir {

struct QueryPair {
  std::string weir;
  std::string postgres;
  bool windowed = false;  // Its result is whole only at the end of the input.
};

class RandomAggregates {
 public:
  // Of the stream or table "s", whose event time is ts.
  static constexpr const char* kColumns =
      "(id integer, ts timestamptz, k integer, zone text, tier numeric(4,1), n integer, big "
      "bigint, "
      "price numeric(8,2), f double precision, flag boolean, word text)";
  // No row is later than this.
  static constexpr const char* kLateness = "10 seconds";

  explicit RandomAggregates(uint64_t seed) : random_(seed) {}

  // The next rows of the stream.
  std::vector<TextRow> Rows(size_t count);
  QueryPair Query();

 private:
  QueryPair Changing(const QueryPair& input);
  QueryPair Windows();
  QueryPair Grouped(const QueryPair& input);
  QueryPair Aggregate();
  std::string Condition();
  std::string Having();

  RandomValues random_;
  int64_t next_id_ = 0;
  int64_t second_ = 0;
};

}  // namespace weir
