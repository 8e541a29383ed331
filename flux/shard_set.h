// Every shard of every stage that this process runs.
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <deque>
#include <span>

#include "flux/shard.h"

namespace weir {

// Steps use its shards one by one. All else is for between steps.
class ShardSet : public StateKeeper {
 public:
  Shard& at(uint32_t stage, uint32_t shard) { return stages_[stage][shard]; }
  const Shard& at(uint32_t stage, uint32_t shard) const { return stages_[stage][shard]; }
  uint32_t stages() const { return stages_.size(); }
  // The stages that go have no stations left.
  void SetStages(uint32_t stages) { stages_.resize(stages); }

  void Update(const Station& station, std::span<const IntakeId> dropped) override {
    for (Shard& shard : ShardsOf(station)) shard.Update(station, dropped);
  }
  void Drop(const Station& station) override {
    for (Shard& shard : ShardsOf(station)) shard.Drop(station);
  }

  void ForEachStem(const Station& station,
                   absl::FunctionRef<void(uint32_t shard, const Stem&)> visit) const {
    for (uint32_t shard = 0; station.stage < stages() && shard < kShards; ++shard) {
      if (const Stem* stem = stages_[station.stage][shard].Find(station)) visit(shard, *stem);
    }
  }

  size_t bytes() const {
    size_t bytes = 0;
    for (const auto& stage : stages_) {
      for (const Shard& shard : stage) bytes += shard.bytes();
    }
    return bytes;
  }

 private:
  // None if its stage has yet to be set up.
  std::span<Shard> ShardsOf(const Station& station) {
    return station.stage < stages() ? std::span(stages_[station.stage]) : std::span<Shard>();
  }

  std::deque<std::array<Shard, kShards>> stages_;
};

}  // namespace weir
