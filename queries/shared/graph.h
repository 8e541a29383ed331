// The stateful operators of all queries. It counts their uses, and frees what nothing uses.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "queries/shared/clocks.h"
#include "queries/shared/node.h"

namespace weir {

// Changes only between steps. Its numbers follow from the series of changes alone, so the same
// statements at the same epochs build a graph that the same saved state fits.
class Graph {
 public:
  // What a new intake gets in its first step: rows of a SELECT with no FROM, and a start.
  struct Opening {
    std::vector<Batch> rows;  // By port.
    Arena arena;
  };
  using Openings = std::map<std::pair<StationId, IntakeId>, Opening>;

  Graph(const StreamSettings& settings, StateKeeper& state) : settings_(settings), state_(state) {}

  // Finds the node, or has `set_up` give a new one its operator. It must then get a member.
  OperatorNode& FindOrAdd(std::string_view key, const Operation& operation, uint32_t stage,
                          absl::FunctionRef<void(OperatorNode&)> set_up);
  // Takes a use of the member that it reads, if any.
  Part AddPart(Stream& stream, QuerySlot slot, MemberId member);
  void DropPart(const Part& part);
  void Release(OperatorNode& node, MemberId member);
  Opening& OpeningOf(const OperatorNode& node, IntakeId intake) {
    return openings_[{node.station.id, intake}];
  }

  // Ends a series of changes: frees the state of what was dropped, and readies the operators.
  void Settle();
  // A step begins, which takes over the openings.
  Openings Advance();
  Epoch epoch() const { return epoch_; }
  // For building the graph again. Steps before that epoch are taken to have run.
  void SkipTo(Epoch epoch);

  // The streams whose readers have changed since the last call.
  absl::flat_hash_set<Stream*> TakeChanged() { return std::exchange(changed_, {}); }
  void Forget(Stream& stream) { changed_.erase(&stream); }

  const InternTable<std::unique_ptr<OperatorNode>>& nodes() const { return nodes_; }
  const Clocks& clocks() const { return clocks_; }
  const StreamSettings& settings() const { return settings_; }
  uint32_t stages() const {
    return nodes_at_stage_.empty() ? 0 : nodes_at_stage_.rbegin()->first + 1;
  }

 private:
  void Drop(OperatorNode& node);

  StreamSettings settings_;
  StateKeeper& state_;
  Epoch epoch_ = 0;
  Clocks clocks_;
  InternTable<std::unique_ptr<OperatorNode>> nodes_;
  std::map<uint32_t, size_t> nodes_at_stage_;
  Openings openings_;
  absl::btree_map<StationId, std::vector<IntakeId>> unsettled_;  // With their dropped intakes.
  absl::flat_hash_set<Stream*> changed_;
};

}  // namespace weir
