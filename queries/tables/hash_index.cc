#include "queries/tables/hash_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/columns/packed_row.h"
#include "core/expressions/evaluate.h"
#include "core/expressions/rewrite.h"
#include "core/types/codec.h"
#include "queries/tables/conditions.h"

namespace weir {

void HashIndex::HashKeys(std::span<const Vector> keys, std::span<Hash> hashes) const {
  constexpr Hash kOrdinary = kFailedKey + 1;
  std::array<uint64_t, kBatchRows> mixed;
  std::fill_n(mixed.begin(), hashes.size(), 0);
  std::ranges::fill(hashes, kOrdinary);
  std::string identity;
  for (const Vector column : keys) {
    const bool exact = KeyIsExact(column.type().id);
    VisitType(column.type().id, [&]<typename T>(T) {
      for (uint32_t i = 0; i < hashes.size(); ++i) {
        if (const RowState state = column.state(i); state != RowState::kValue) {
          hashes[i] = std::min(hashes[i], IsError(state) ? kFailedKey : kNullKey);
        } else if (const Datum value = Datum::Of(column.Get<T>(i)); exact) {
          mixed[i] = XXH3_64bits_withSeed(value.bytes().data(), value.bytes().size(), mixed[i]);
        } else {
          identity.clear();
          AppendIdentity(value, identity);
          mixed[i] = XXH3_64bits_withSeed(identity.data(), identity.size(), mixed[i]);
        }
      }
    });
  }
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (hashes[i] == kOrdinary) hashes[i] = std::max(static_cast<Hash>(mixed[i] >> 33), kOrdinary);
    __builtin_prefetch(&slots_[hashes[i] & (slots_.size() - 1)]);
  }
}

void HashIndex::Prepare(std::span<const RowId> rows) {
  arena_.Reset();
  std::vector<Vector> columns(rows_.types().size());
  for (const uint32_t column : ColumnsReadBy(keys_))
    columns[column] = rows_.Gather(column, rows, arena_);
  std::vector<Vector> keys;
  for (const ExprPtr& key : keys_)
    keys.push_back(Evaluate(*key, {static_cast<uint32_t>(rows.size()), columns}, arena_));

  Reserve(chains_ + rows.size());
  std::array<Hash, kBatchRows> hashes;
  HashKeys(keys, std::span(hashes).first(rows.size()));
  links_.resize(rows_.limit());
  for (size_t i = 0; i < rows.size(); ++i) links_[rows[i]].hash = hashes[i];
}

void HashIndex::Link(RowId row) {
  RowLink& link = links_[row];
  if (link.hash == kNullKey) return;
  Reserve(chains_ + 1);
  Slot& slot = slots_[Locate(link.hash)];
  link = {.hash = link.hash, .previous = row};
  if (slot.first == kNoRow) {
    slot = {.hash = link.hash, .first = row};
    ++chains_;
  } else {
    slot.has_more = 1;
    link.previous = std::exchange(links_[slot.first].previous, row);
    links_[link.previous].next = row;
  }
  squared_lengths_ += (uint64_t{2} * ++links_[slot.first].length) - 1;
  ++linked_;
}

void HashIndex::Unlink(RowId row) {
  const RowLink link = links_[row];
  if (link.hash == kNullKey) return;
  const size_t at = Locate(link.hash);
  Slot& slot = slots_[at];
  const uint32_t length = links_[slot.first].length - 1;
  squared_lengths_ -= (uint64_t{2} * length) + 1;
  --linked_;
  if (length == 0) return Vacate(at);

  links_[link.next == kNoRow ? slot.first : link.next].previous = link.previous;
  (row == slot.first ? slot.first : links_[link.previous].next) = link.next;
  links_[slot.first].length = length;
  slot.has_more = length > 1 ? 1 : 0;
}

// Each later slot of the run moves back, unless that would put it before where its search starts.
void HashIndex::Vacate(size_t hole) {
  const size_t mask = slots_.size() - 1;
  for (size_t at = (hole + 1) & mask; slots_[at].first != kNoRow; at = (at + 1) & mask) {
    if (((at - slots_[at].hash) & mask) >= ((at - hole) & mask))
      slots_[std::exchange(hole, at)] = slots_[at];
  }
  slots_[hole] = {};
  --chains_;
}

void HashIndex::Reserve(size_t chains) {
  if (2 * chains <= slots_.size()) return;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * chains)))) {
    if (slot.first != kNoRow) slots_[Locate(slot.hash)] = slot;
  }
}

void HashIndex::Add(std::span<const RowId> rows) {
  Prepare(rows);
  for (const RowId row : rows) Link(row);
}

void HashIndex::Remove(std::span<const RowId> rows) {
  for (const RowId row : rows) Unlink(row);
}

void HashIndex::Renumber(std::span<const RowId> numbers) {
  const std::vector<RowLink> old = std::exchange(links_, std::vector<RowLink>(rows_.limit()));
  slots_ = std::vector<Slot>(kFewestSlots);
  Reserve(std::exchange(chains_, 0));
  linked_ = squared_lengths_ = 0;
  for (RowId row = 0; row < old.size(); ++row) {
    if (numbers[row] == kNoRow) continue;
    links_[numbers[row]].hash = old[row].hash;
    Link(numbers[row]);
  }
}

size_t HashIndex::bytes() const {
  return (slots_.capacity() * sizeof(Slot)) + (links_.capacity() * sizeof(RowLink));
}

}  // namespace weir
