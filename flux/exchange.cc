#include "flux/exchange.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <numeric>

#include "core/columns/packed_row.h"
#include "core/types/codec.h"
#include "stems/selection.h"

namespace weir {
namespace {

// Saved state lies where these put it, so they are the same in every process.
uint64_t Mix(uint64_t hash, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
}
uint32_t ShardOf(uint64_t hash) { return hash % kShards; }

}  // namespace

uint32_t HomeShard(const Station& station, IntakeId intake) {
  return ShardOf(station.seeds[intake]);
}

void Outbox::Send(const Station& station, const Changes& changes, RowIndexes origins) {
  HashKeys(station, changes);
  std::array<uint32_t, kShards + 1> starts{};
  for (const uint64_t hash : hashes_) ++starts[ShardOf(hash) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const auto parcel = static_cast<uint32_t>(parcels_.size());
  for (uint32_t shard = 0; shard < kShards; ++shard) {
    if (const uint32_t size = starts[shard + 1] - starts[shard]; size > 0)
      deliveries_[shard].push_back({&station, parcel, starts[shard], size});
  }
  order_.resize(hashes_.size());
  for (uint32_t row = 0; row < order_.size(); ++row) order_[starts[ShardOf(hashes_[row])]++] = row;

  parcels_.push_back({Select(changes, order_, arena_), Select(origins, order_, arena_)});
  Own(parcels_.back().changes.rows, arena_);
}

void Outbox::HashKeys(const Station& station, const Changes& changes) {
  const uint32_t size = changes.rows.size;
  hashes_.resize(size);
  for (uint32_t row = 0; row < size; ++row) hashes_[row] = station.seeds[changes.owners[row]];

  for (const Vector& column : std::span(changes.rows.columns).first(station.keys)) {
    const bool exact = KeyIsExact(column.type().id);
    VisitType(column.type().id, [&]<typename T>(T) {
      for (uint32_t row = 0; row < size; ++row) {
        if (column.state(row) != RowState::kValue) continue;
        const Datum value = Datum::Of(column.Get<T>(row));
        if (!exact) {
          identity_.clear();
          AppendIdentity(value, identity_);
        }
        hashes_[row] = Mix(hashes_[row], exact ? value.bytes() : identity_);
      }
    });
  }
}

RowIndexes Outbox::Open(const Delivery& delivery, Changes& changes) const {
  const auto& [whole, origins] = parcels_[delivery.parcel];
  const auto part = [&](auto all) {
    return all.empty() ? all : all.subspan(delivery.begin, delivery.size);
  };
  changes.rows.size = delivery.size;
  changes.rows.columns.clear();
  for (const Vector& column : whole.rows.columns)
    changes.rows.columns.push_back(column.Slice(delivery.begin, delivery.size));
  changes.owners = part(whole.owners);
  changes.diffs = part(whole.diffs);
  changes.port = whole.port;
  return part(origins);
}

void Outbox::Clear() {
  if (parcels_.empty()) return;
  arena_.Reset();
  parcels_.clear();
  for (std::vector<Delivery>& deliveries : deliveries_) deliveries.clear();
}

}  // namespace weir
