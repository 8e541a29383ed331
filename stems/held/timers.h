// For each group that waits on the watermark, when to look at it again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/bytes.h"
#include "stems/groups/group_table.h"

namespace weir {

// After every finite time. Only the end of the input reaches it.
inline constexpr int64_t kAtEnd = kEndOfTime - 1;

// A time that was computed, and so may be out of range, as one to wait for.
constexpr int64_t DueAt(__int128 time) {
  return static_cast<int64_t>(std::clamp<__int128>(time, kBeginningOfTime, kAtEnd));
}

// Of a column of timestamps, with or without zone.
inline std::optional<int64_t> TimeAt(const Vector& column, uint32_t row) {
  if (column.state(row) != RowState::kValue) return std::nullopt;
  return column.type().id == TypeId::kTimestamp ? column.Get<Timestamp>(row).micros
                                                : column.Get<TimestampTz>(row).micros;
}

// When the watermark is past the time in a column. For NULL, that is at the end of the input.
inline int64_t DuePast(const Vector& column, uint32_t row) {
  return DueAt(__int128{TimeAt(column, row).value_or(kEndOfTime)} + 1);
}

class Timers {
 public:
  // Does nothing if the group's timer is set for this time or earlier. A wait that keeps growing,
  // like a session's, so costs nothing until the timer fires and its owner sets it again.
  void WakeBy(GroupId group, int64_t due) {
    if (group >= due_.size() || due < due_[group]) Set(group, due);
  }
  void Cancel(GroupId group);

  // The earliest, or kEndOfTime.
  int64_t due() const { return heap_.empty() ? kEndOfTime : heap_.front().first; }
  // Cancels and returns a timer that is set for `frontier` or earlier: by time, then by group.
  std::optional<GroupId> Fire(int64_t frontier);

  // Follows GroupTable::Compact.
  void Renumber(std::span<const GroupId> kept);

  size_t bytes() const;
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  using Timer = std::pair<int64_t, GroupId>;

  void Set(GroupId group, int64_t due);

  std::vector<int64_t> due_;  // By group. kEndOfTime if it is not set.
  // Those that disagree with due_ are stale. The first never is.
  std::vector<Timer> heap_;
};

}  // namespace weir
