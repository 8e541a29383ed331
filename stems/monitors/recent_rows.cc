#include "stems/monitors/recent_rows.h"

#include <algorithm>
#include <functional>

namespace weir::monitors {
namespace {

void ShrinkIfSparse(absl::InlinedVector<Entry, 1>& rows) {
  constexpr size_t kSpareRows = 16;
  if (rows.capacity() > kSpareRows + (8 * rows.size())) rows.shrink_to_fit();
}

}  // namespace

void RecentRows::Add(Entries rows, int64_t watermark) {
  const size_t sorted = queue_.size();
  while (!heap_.empty() && heap_.front().time <= watermark) {
    std::ranges::pop_heap(heap_, std::greater(), &Entry::time);
    queue_.push_back(heap_.back());
    heap_.pop_back();
  }
  for (const Entry& row : rows) {
    if (row.time <= watermark) {
      queue_.push_back(row);
    } else {
      heap_.push_back(row);
      std::ranges::push_heap(heap_, std::greater(), &Entry::time);
    }
  }
  const std::span added = std::span(queue_).subspan(sorted);
  if (!std::ranges::is_sorted(added, {}, &Entry::time)) std::ranges::sort(added, {}, &Entry::time);
}

Entries RecentRows::Expire(uint32_t lane, const Lane& of, int64_t watermark) {
  const Entries rows = Entries(queue_).subspan(cursors_[lane]);
  size_t count = 0;
  while (count < rows.size() && of.ExpiryOf(rows[count].time) <= watermark) ++count;
  cursors_[lane] += count;
  return rows.first(count);
}

int64_t RecentRows::Trim(std::span<const Lane> lanes, RowStore& store) {
  int64_t due = kEndOfTime;
  uint32_t needed = queue_.size();
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes[lane].members == 0) continue;
    needed = std::min(needed, cursors_[lane]);
    const auto [queued, waiting] = InLane(lane);
    if (const Entries next = queued.empty() ? waiting : queued; !next.empty())
      due = std::min(due, lanes[lane].ExpiryOf(next.front().time));
  }
  for (; first_ < needed; ++first_) store.Free(queue_[first_].slot);

  if (first_ > 0 && size_t{4} * first_ >= queue_.size()) {
    queue_.erase(queue_.begin(), queue_.begin() + first_);
    for (uint32_t& cursor : cursors_) cursor -= std::min(cursor, first_);
    first_ = 0;
    ShrinkIfSparse(queue_);
    ShrinkIfSparse(heap_);
  }
  return due;
}

void RecentRows::PrefetchEnds() const {
  for (const uint32_t cursor : cursors_) __builtin_prefetch(queue_.data() + cursor);
  __builtin_prefetch(queue_.data() + queue_.size());
  __builtin_prefetch(heap_.data());
}

void RecentRows::PrefetchValues(const RowStore& store) const {
  for (const uint32_t cursor : cursors_) {
    if (cursor < queue_.size()) store.Prefetch(queue_[cursor].slot);
  }
}

void RecentRows::Save(const RowStore& store, ByteWriter& out) const {
  for (const uint32_t cursor : cursors_) out.Write(cursor - std::min(cursor, first_));
  for (const Entries rows : All()) {
    out.Write(rows.size());
    for (const Entry& row : rows) {
      out.Write(row.time);
      out.Write(row.floor);
      store.Save(row.slot, out);
    }
  }
}

void RecentRows::Load(RowStore& store, ByteReader& in) {
  for (uint32_t& cursor : cursors_) cursor = in.Read<uint32_t>();
  for (auto* rows : {&queue_, &heap_}) {
    for (auto left = in.Read<size_t>(); left > 0; --left) {
      Entry& row = rows->emplace_back();
      row.time = in.Read<int64_t>();
      row.floor = in.Read<uint32_t>();
      row.slot = store.Load(in);
    }
  }
}

}  // namespace weir::monitors
