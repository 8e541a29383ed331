// Finds the combinations that rows of one input of an inner join make with those of the others.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "stems/joins/join_graph.h"
#include "stems/joins/join_members.h"
#include "stems/joins/join_operator.h"
#include "stems/joins/probe_policy.h"

namespace weir {

// A view of up to kBatchRows combinations, each of a row of some of the inputs.
struct Combinations {
  std::span<const RowId> Of(uint32_t port) const { return {rows[port], size}; }

  uint32_t size = 0;
  absl::InlinedVector<const RowId*, 4> rows;  // By port. Null where it is not yet joined.
};

// It holds what has been learnt about routes, and nothing that a result depends on.
class Prober {
 public:
  using Output = absl::FunctionRef<void(const Combinations&)>;

  // Views all four.
  Prober(const JoinGraph& graph, const JoinMembers& members, const ProbeSettings& settings,
         const std::deque<JoinStem>& stems);

  // Gives them in the order of `rows`, and for each of those in an order that no route changes.
  void Join(uint32_t port, std::span<const RowId> rows, Output output);

  // Gives what has been probed since the last call.
  void TakeCounts(absl::FunctionRef<void(const ProbeCount&)> take);

 private:
  // Where combinations stand that began at one port and have rows of one set of inputs.
  struct Junction {
    std::vector<Hop> hops;
    ProbePolicy policy;
    std::vector<ProbeCount> counts;  // By hop.
  };

  Junction& JunctionAt(PortSet joined);
  void Extend(PortSet joined, const Combinations& some, Output output);
  void Follow(PortSet joined, const Hop& hop, const Combinations& some, ProbeCount& count,
              Output output);
  std::span<const TimeRange> RangesOf(PortSet joined, uint32_t port, const Combinations& some,
                                      std::span<const IntakeId> intakes, Arena& arena) const;
  void KeepEqual(const Hop& hop, Combinations& found, Arena& arena) const;
  void Hold(const Combinations& complete, Output output);
  void Release(Output output);

  const JoinGraph& graph_;
  const JoinMembers& members_;
  const ProbeSettings& settings_;
  const std::deque<JoinStem>& stems_;

  std::minstd_rand random_;
  absl::btree_map<std::pair<uint32_t, PortSet>, std::unique_ptr<Junction>> junctions_;
  uint32_t arrival_ = 0;
  uint64_t work_ = 0;
  std::vector<RowId> held_;  // Combinations that await sorting, one after another.
};

}  // namespace weir
