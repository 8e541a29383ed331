// Seeded random WHERE clauses of every kind that the grouped filter indexes, and rows for them.
// Values come from small pools that are rich in ties and edge cases, so that filters often hold.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace weir::testing {

class RandomFilters {
 public:
  // Only if `fallible` can a filter raise an error on a row.
  RandomFilters(uint64_t seed, bool fallible) : random_(seed), fallible_(fallible) {}

  // For CREATE STREAM or CREATE TABLE.
  static std::string ColumnDefinitions();

  // The text of each column's value.
  std::vector<std::optional<std::string>> Row();
  std::string Filter();

  size_t Below(size_t limit) { return random_() % limit; }

 private:
  template <typename T>
  const T& OneOf(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  std::string Pick(const std::vector<std::string>& choices) { return OneOf(choices); }

  std::string Tree(int depth);
  std::string Predicate();
  std::string Comparison();
  std::string Pattern();
  std::string Containment();
  std::string Expression();

  std::mt19937_64 random_;
  bool fallible_;
};

}  // namespace weir::testing
