#include "stems/joins/row_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "core/columns/packed_row.h"
#include "core/types/codec.h"

namespace weir {
namespace {

// The keys of one shard have bits of their unseeded hash in common.
constexpr uint64_t kSeed = 0x9E3779B97F4A7C15;
// A walk looks for a landmark after so many rows, and then leaves one at these intervals.
constexpr size_t kRowsBeforeSkip = 4;
constexpr size_t kRowsPerLandmark = 16;

}  // namespace

void RowIndex::Hash(std::span<const Vector> key, std::span<const IntakeId> intakes,
                    std::span<uint32_t> hashes) const {
  const size_t size = intakes.size();
  std::array<uint64_t, kBatchRows> mixed;
  for (size_t i = 0; i < size; ++i) mixed[i] = kSeed * (uint64_t{intakes[i]} + 1);
  std::fill_n(hashes.begin(), size, 0);
  std::string identity;
  for (const Vector column : key) {
    const bool by_bytes = equality_ == Equality::kExact || KeyIsExact(column.type().id);
    VisitType(column.type().id, [&]<typename T>(T) {
      for (uint32_t i = 0; i < size; ++i) {
        if (column.state(i) != RowState::kValue) {
          if (equality_ == Equality::kSql) hashes[i] = kNoHash;
          mixed[i] += kSeed;
        } else if (const Datum value = Datum::Of(column.Get<T>(i)); by_bytes) {
          mixed[i] = XXH3_64bits_withSeed(value.bytes().data(), value.bytes().size(), mixed[i]);
        } else {
          identity.clear();
          AppendIdentity(value, identity);
          mixed[i] = XXH3_64bits_withSeed(identity.data(), identity.size(), mixed[i]);
        }
      }
    });
  }

  const size_t mask = slots_.size() - 1;
  for (size_t i = 0; i < size; ++i) {
    hashes[i] |= mixed[i] >> 34;
    __builtin_prefetch(&slots_[hashes[i] & mask]);
  }
}

inline bool RowIndex::Same(Datum a, Datum b) const {
  if (a.is_null() || b.is_null()) return a.is_null() == b.is_null();
  if (a.bytes() == b.bytes()) return true;
  return equality_ == Equality::kSql && !KeyIsExact(a.type()) && Compare(a, b) == 0;
}

inline bool RowIndex::HasKey(RowId stored, std::span<const Vector> key, uint32_t row) const {
  for (size_t i = 0; i < key.size(); ++i) {
    const bool same = key[i].type().id == TypeId::kInt64 && equality_ == Equality::kSql
                          ? rows_->Word(stored, columns_[i]) == key[i].Get<int64_t>(row)
                          : Same(rows_->Get(stored, columns_[i]), key[i].GetDatum(row));
    if (!same) return false;
  }
  return true;
}

inline size_t RowIndex::NextWith(uint32_t hash, size_t at) const {
  const size_t mask = slots_.size() - 1;
  at &= mask;
  while (slots_[at].hash != hash && slots_[at].newest != kNoRow) at = (at + 1) & mask;
  return at;
}

inline size_t RowIndex::Locate(std::span<const Vector> key, uint32_t row, IntakeId intake,
                               uint32_t hash, size_t at) const {
  for (;; ++at) {
    at = NextWith(hash, at);
    const RowId newest = slots_[at].newest;
    if (newest == kNoRow || (rows_->header(newest).intake == intake && HasKey(newest, key, row)))
      return at;
  }
}

void RowIndex::Approach(std::span<const uint32_t> hashes, std::span<uint32_t> places) const {
  for (size_t i = 0; i < hashes.size(); ++i) {
    places[i] = NextWith(hashes[i], hashes[i]);
    if (const RowId newest = slots_[places[i]].newest; newest != kNoRow) rows_->Prefetch(newest);
  }
}

void RowIndex::Find(std::span<const Vector> key, std::span<const IntakeId> intakes,
                    std::span<RowId> newest) const {
  const size_t size = intakes.size();
  std::fill_n(newest.begin(), size, kNoRow);
  if (chains_ == 0) return;
  std::array<uint32_t, kBatchRows> hashes;
  std::array<uint32_t, kBatchRows> places;
  Hash(key, intakes, hashes);
  Approach(std::span(hashes).first(size), places);
  for (uint32_t i = 0; i < size; ++i) {
    if (hashes[i] != kNoHash)
      newest[i] = slots_[Locate(key, i, intakes[i], hashes[i], places[i])].newest;
  }
}

void RowIndex::Insert(std::span<const RowId> rows, Arena& arena) {
  const size_t size = rows.size();
  const std::span key(arena.Allocate<Vector>(columns_.size()), columns_.size());
  for (size_t i = 0; i < key.size(); ++i) key[i] = rows_->Gather(columns_[i], rows, arena);
  std::array<IntakeId, kBatchRows> intakes;
  for (size_t i = 0; i < size; ++i) intakes[i] = rows_->header(rows[i]).intake;

  Reserve(chains_ + size);
  std::array<uint32_t, kBatchRows> hashes;
  std::array<uint32_t, kBatchRows> places;
  Hash(key, std::span(intakes).first(size), hashes);
  Approach(std::span(hashes).first(size), places);
  for (uint32_t i = 0; i < size; ++i) {
    if (hashes[i] == kNoHash) continue;
    Slot& slot = slots_[Locate(key, i, intakes[i], hashes[i], places[i])];
    const RowId row = rows[i];
    StoredRows::Link link = {.older = slot.newest, .hash = hashes[i], .linked = 1};
    if (slot.newest == kNoRow) ++chains_;
    if (slot.newest == kNoRow || TimeOf(slot.newest) <= TimeOf(row)) {
      slot = {hashes[i], row};
    } else {
      link.newer = LastAfter(slot.newest, TimeOf(row));
      link.older = std::exchange(LinkOf(link.newer).older, row);
    }
    if (link.older != kNoRow) LinkOf(link.older).newer = row;
    LinkOf(row) = link;
  }
}

RowId RowIndex::LastAfter(RowId row, int64_t time) const {
  for (size_t walked = 1; older(row) != kNoRow && TimeOf(older(row)) > time; ++walked) {
    row = older(row);
    if (walked == kRowsBeforeSkip) {
      row = Skip(row, time);
    } else if (walked % kRowsPerLandmark == 0) {
      LinkOf(row).landmark = 1;
      landmarks_.insert_or_assign({uint32_t{LinkOf(row).hash}, TimeOf(row)}, row);
    }
  }
  return row;
}

// The landmark of this row's chain that is nearest after `time`, if that is further on.
RowId RowIndex::Skip(RowId row, int64_t time) const {
  const uint32_t hash = LinkOf(row).hash;
  for (auto at = landmarks_.upper_bound({hash, time});
       at != landmarks_.end() && at->first <= std::pair(hash, TimeOf(row)); ++at) {
    const RowId landmark = at->second;
    const auto same = [&](uint32_t column) {
      return Same(rows_->Get(row, column), rows_->Get(landmark, column));
    };
    if (rows_->header(row).intake == rows_->header(landmark).intake &&
        std::ranges::all_of(columns_, same))
      return landmark;
  }
  return row;
}

void RowIndex::Remove(std::span<const RowId> rows) {
  for (const RowId row : rows) {
    const StoredRows::Link link = LinkOf(row);
    if (link.linked == 0) continue;
    __builtin_prefetch(link.newer == kNoRow
                           ? static_cast<const void*>(&slots_[link.hash & (slots_.size() - 1)])
                           : &LinkOf(link.newer));
  }
  for (const RowId row : rows) Unlink(row);
}

inline void RowIndex::Unlink(RowId row) {
  const StoredRows::Link link = std::exchange(LinkOf(row), {});
  if (link.linked == 0) return;
  if (link.landmark != 0) {
    const auto found = landmarks_.find({uint32_t{link.hash}, TimeOf(row)});
    if (found != landmarks_.end() && found->second == row) landmarks_.erase(found);
  }
  if (link.older != kNoRow) LinkOf(link.older).newer = link.newer;
  if (link.newer != kNoRow) {
    LinkOf(link.newer).older = link.older;
    return;
  }
  const size_t mask = slots_.size() - 1;
  size_t at = link.hash & mask;
  while (slots_[at].newest != row) at = (at + 1) & mask;
  slots_[at].newest = link.older;
  if (link.older == kNoRow) Vacate(at);
}

// Each later slot of the run moves back, unless that would put it before where its search starts.
void RowIndex::Vacate(size_t hole) {
  const size_t mask = slots_.size() - 1;
  for (size_t at = (hole + 1) & mask; slots_[at].newest != kNoRow; at = (at + 1) & mask) {
    if (((at - slots_[at].hash) & mask) >= ((at - hole) & mask)) {
      slots_[hole] = slots_[at];
      hole = at;
    }
  }
  slots_[hole] = {};
  --chains_;
}

void RowIndex::Reserve(size_t chains) {
  if (chains * 2 <= slots_.size()) return;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(chains * 2)))) {
    if (slot.newest != kNoRow) Place(slot);
  }
}

void RowIndex::Place(Slot slot) {
  const size_t mask = slots_.size() - 1;
  size_t at = slot.hash & mask;
  while (slots_[at].newest != kNoRow) at = (at + 1) & mask;
  slots_[at] = slot;
}

void RowIndex::Renumber(std::span<const RowId> numbers) {
  for (RowId row = 0; row < rows_->limit(); ++row) {
    StoredRows::Link& link = LinkOf(row);
    if (link.newer != kNoRow) link.newer = numbers[link.newer];
    if (link.older != kNoRow) link.older = numbers[link.older];
    link.landmark = 0;
  }
  Rebuild();
}

void RowIndex::Rebuild() {
  landmarks_.clear();
  slots_ = std::vector<Slot>();
  chains_ = 0;
  for (RowId row = 0; row < rows_->limit(); ++row) {
    if (rows_->header(row).status == StoredRows::Status::kFree) continue;
    const StoredRows::Link link = LinkOf(row);
    if (link.linked == 0 || link.newer != kNoRow) continue;
    Reserve(++chains_);
    Place({link.hash, row});
  }
}

size_t RowIndex::bytes() const {
  return (slots_.capacity() * sizeof(Slot)) +
         (landmarks_.size() * sizeof(decltype(landmarks_)::value_type));
}

}  // namespace weir
