// Carries rows to the shards that own their keys.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/arena.h"
#include "flux/step_pool.h"
#include "stems/station.h"

namespace weir {

// The shard of an intake's rows, where the station has no key.
uint32_t HomeShard(const Station& station, IntakeId intake);

// All that one task of one step sends. It is filled by one thread, and then read by any.
class Outbox {
 public:
  // Copies the changes. `origins` are their rows' places in the step's input, if they come straight
  // from it.
  void Send(const Station& station, const Changes& changes, RowIndexes origins);

  // The changes of one Send that are for one shard, in their order.
  struct Delivery {
    const Station* station;
    uint32_t parcel;
    uint32_t begin;
    uint32_t size;
  };
  std::span<const Delivery> DeliveriesFor(uint32_t shard) const { return deliveries_[shard]; }
  // Makes `changes` a view of them, and returns their origins.
  RowIndexes Open(const Delivery& delivery, Changes& changes) const;

  void Clear();

 private:
  // Sorted by shard.
  struct Parcel {
    Changes changes;
    RowIndexes origins;
  };

  void HashKeys(const Station& station, const Changes& changes);

  Arena arena_;
  std::vector<Parcel> parcels_;
  std::array<std::vector<Delivery>, kShards> deliveries_;

  std::vector<uint64_t> hashes_;
  std::vector<uint32_t> order_;
  std::string identity_;
};

}  // namespace weir
