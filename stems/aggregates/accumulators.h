// The states of one aggregate call for many groups, in the one form that groups, slices, sessions,
// frames and snapshots all use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/arena.h"
#include "core/bytes.h"
#include "stems/aggregates/aggregate.h"

namespace weir {

// The caller numbers the states, densely.
using StateId = uint32_t;
using StateIds = std::span<const StateId>;

class Accumulators {
 public:
  // With `retracts`, rows can be taken back, and a result then is exactly what it would be had they
  // never been added.
  static std::unique_ptr<Accumulators> Make(const AggregateCall& call, std::span<const Type> input,
                                            bool retracts);
  virtual ~Accumulators() = default;

  // New states are empty.
  virtual void Resize(size_t states) = 0;
  // Makes them empty, and frees what they held.
  virtual void Clear(StateIds states) = 0;
  // State kept[i] becomes state i. All others go, and so does spare memory.
  virtual void KeepOnly(StateIds kept) = 0;

  // Adds row rows[i] of `input`, or row i if `rows` is empty, to states[i]. The call's FILTER and
  // DISTINCT apply. `diffs` is as in Changes, by row of `input`.
  virtual void Add(const Batch& input, RowIndexes rows, StateIds states,
                   std::span<const int8_t> diffs) = 0;
  // For each i in turn, adds the rows of `source`'s state from[i] after those of to[i]. `source`
  // was made for the same call, and may be this object, though no state is merged into itself.
  virtual void Merge(const Accumulators& source, StateIds from, StateIds to) = 0;

  // A result for each state, which views only `arena`. It may be an error, such as an overflow.
  virtual Vector Finish(StateIds states, Arena& arena) const = 0;
  // The same to within a part in 10^9, and much cheaper, for ruling out a HAVING. NaN stands for
  // NULL, an error, or a result that it does not estimate.
  virtual void Estimate(StateIds states, std::span<double> estimates) const = 0;

  // Of all states, in constant time; and of one.
  virtual size_t bytes() const = 0;
  virtual size_t BytesOf(StateId state) const = 0;

  virtual void Save(StateId state, ByteWriter& out) const = 0;
  // Into an empty state.
  virtual void Load(StateId state, ByteReader& in) = 0;
};

}  // namespace weir
