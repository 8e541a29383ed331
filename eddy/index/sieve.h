// Discards most false candidates with one AND, before their filters are fetched from memory.
//
// A few terms each get a field of 16 bits, one for each bucket of their keys. A row's signature has
// the bit of its bucket in each field. Each posting of the tree carries the bits that rule it out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "eddy/filter/batch_keys.h"
#include "eddy/index/candidates.h"
#include "eddy/index/sample.h"

namespace weir {

class Sieve {
 public:
  using Atoms = std::span<const FilterNode* const>;

  // A row of the sample, and an AND of atoms that the tree would make a candidate for it.
  struct Meeting {
    uint32_t row;
    Atoms atoms;
  };

  // Takes the fields that part the most meetings, if any part enough to repay their cost. The
  // meetings are as many as `rows` rows have.
  static Sieve Choose(std::vector<Meeting> meetings, double rows, const Sample& sample);

  // A row with any of these bits cannot satisfy, or fail on, all of the atoms.
  Signature Excluded(Atoms atoms) const;
  void Sign(BatchKeys& keys, std::vector<Signature>& signatures) const;

 private:
  static constexpr uint32_t kBuckets = 16;

  // Buckets either lie between cuts, which suits thresholds and short lists of values, or are all
  // of one width and repeat, which tells a narrow range from its neighbours wherever it lies.
  struct Field {
    uint32_t BucketOf(Key key) const;
    uint32_t ExcludedBuckets(Atoms atoms) const;
    bool Parts(const Meeting& meeting, const Sample& sample) const;

    TermId term = 0;
    std::optional<int> width_bits;
    std::array<Key, kBuckets> starts = {};
  };

  static std::vector<Field> Propose(std::span<const Meeting> meetings);

  std::vector<Field> fields_;
};

}  // namespace weir
