// The rows of one group, each held once for all of its cell's ages.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "stems/monitors/cells.h"
#include "stems/monitors/row_store.h"

namespace weir::monitors {

// What a vector takes outside itself.
template <typename T, size_t kInline>
size_t SpilledBytes(const absl::InlinedVector<T, kInline>& items) {
  return items.capacity() > kInline ? items.capacity() * sizeof(T) : 0;
}

// Rows wait in a heap until the watermark reaches them. No later row is older, so from then on they
// are a queue, in which each lane has a cursor. Views last until the next Add or Trim.
class RecentRows {
 public:
  explicit RecentRows(size_t lanes = 0) : cursors_(lanes) {}

  void Add(Entries rows, int64_t watermark);
  // Moves a lane on to the watermark that Add was last given, and returns the rows that leave it.
  Entries Expire(uint32_t lane, const Lane& of, int64_t watermark);
  // Frees the rows that have left all lanes in use. Returns when the next row leaves one.
  int64_t Trim(std::span<const Lane> lanes, RowStore& store);

  std::array<Entries, 2> InLane(uint32_t lane) const { return From(cursors_[lane]); }
  std::array<Entries, 2> All() const { return From(first_); }
  size_t size() const { return queue_.size() - first_ + heap_.size(); }
  size_t bytes() const {
    return SpilledBytes(queue_) + SpilledBytes(heap_) + SpilledBytes(cursors_);
  }

  // Of what the next step will read: the rows at the cursors and the end, and then their values.
  void PrefetchEnds() const;
  void PrefetchValues(const RowStore& store) const;

  void Save(const RowStore& store, ByteWriter& out) const;
  void Load(RowStore& store, ByteReader& in);

 private:
  std::array<Entries, 2> From(uint32_t cursor) const {
    return {Entries(queue_).subspan(cursor), heap_};
  }

  absl::InlinedVector<Entry, 1> queue_;
  absl::InlinedVector<Entry, 1> heap_;
  absl::InlinedVector<uint32_t, 6> cursors_;
  uint32_t first_ = 0;  // Those before it in the queue have been freed.
};

}  // namespace weir::monitors
