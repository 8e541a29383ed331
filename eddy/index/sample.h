// The keys of some recent rows, from which an index is planned. A copy that owns its memory, so
// that a build can go on in the background while queries change.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "eddy/filter/filter.h"

namespace weir {

class Sample {
 public:
  explicit Sample(const Terms& terms);

  // Adds the rows of `batch`. `terms` has not changed since the sample was begun.
  void Add(const Terms& terms, const Batch& batch);

  uint32_t size() const { return size_; }

  // Only terms that were shared when the sample was taken may be indexed, and have keys here.
  bool CanIndex(TermId term) const { return terms_.contains(term); }
  bool CanFail(TermId term) const { return terms_.at(term).can_fail; }

  // What each of the term's uses pays towards computing it for a row, counted in candidates.
  double CostPerUse(TermId term) const { return terms_.at(term).cost_per_use; }

  // Nothing if the term is NULL or fails there.
  std::optional<Key> KeyOf(TermId term, uint32_t row) const;

  struct KeyedRow {
    Key key;
    uint32_t row;
  };
  // Those of `rows` for which the term has a value, by ascending key.
  std::vector<KeyedRow> SortedKeys(TermId term, RowIndexes rows) const;

  // Finds out how many rows contain each literal of these filters.
  void CountLiterals(std::span<const FilterNode* const> filters);
  uint32_t RowsContaining(const FilterNode& literal_atom) const;

 private:
  struct TermValues {
    bool can_fail = false;
    double cost_per_use = 0;
    std::vector<RowState> states;
    std::vector<Key> keys;
    std::vector<Text> texts;
    absl::flat_hash_map<Key, uint32_t> rows_containing;  // By a literal's key.
  };

  absl::flat_hash_map<TermId, TermValues> terms_;
  uint32_t size_ = 0;
  Arena texts_;
};

// How often an atom holds, judged from some rows of a sample.
class PassCounter {
 public:
  PassCounter(const Sample& sample, RowIndexes rows) : sample_(sample), rows_(rows) {}

  struct Count {
    uint32_t passed = 0;
    uint32_t tried = 0;
  };
  // The atom's term can be indexed. Literals are judged from the whole sample.
  Count Of(const FilterNode& atom);

  const Sample& sample() const { return sample_; }

  // The rows whose keys for `term` lie in `range`.
  std::span<const Sample::KeyedRow> RowsIn(TermId term, KeyRange range);

 private:
  const Sample& sample_;
  RowIndexes rows_;
  absl::flat_hash_map<TermId, std::vector<Sample::KeyedRow>> sorted_;
};

// What kind of index an atom needs.
enum class Access : uint8_t { kHash, kCells, kLiterals };
Access AccessFor(const FilterNode& atom);

// The share of rows that an atom is taken to pass before any have been seen.
double GuessPassRate(const FilterNode& atom);

// A pass rate from few rows, drawn towards `prior` by the weight of one passing row.
inline double PassRate(double passed, double tried, double prior) {
  return (passed + 1) / (tried + (1 / prior));
}

}  // namespace weir
