#include "stems/held/timers.h"

#include <functional>

namespace weir {

void Timers::Set(GroupId group, int64_t due) {
  if (due == kEndOfTime) return;
  if (group >= due_.size()) due_.resize(group + 1, kEndOfTime);
  due_[group] = due;
  heap_.emplace_back(due, group);
  std::ranges::push_heap(heap_, std::greater());
}

void Timers::Cancel(GroupId group) {
  if (group >= due_.size()) return;
  due_[group] = kEndOfTime;
  while (!heap_.empty() && due_[heap_.front().second] != heap_.front().first) {
    std::ranges::pop_heap(heap_, std::greater());
    heap_.pop_back();
  }
  // Stale timers for a distant time never come first.
  if (heap_.size() > 2 * due_.size()) {
    heap_.clear();
    for (GroupId other = 0; other < due_.size(); ++other) Set(other, due_[other]);
  }
}

std::optional<GroupId> Timers::Fire(int64_t frontier) {
  if (heap_.empty() || due() > frontier) return std::nullopt;
  const GroupId group = heap_.front().second;
  Cancel(group);
  return group;
}

void Timers::Renumber(std::span<const GroupId> kept) {
  Timers renumbered;
  for (GroupId group = 0; group < kept.size() && kept[group] < due_.size(); ++group) {
    renumbered.Set(group, due_[kept[group]]);
  }
  *this = std::move(renumbered);
}

size_t Timers::bytes() const {
  return (due_.capacity() * sizeof(int64_t)) + (heap_.capacity() * sizeof(Timer));
}

void Timers::Save(ByteWriter& out) const {
  out.Write(static_cast<GroupId>(due_.size()));
  for (const int64_t due : due_) out.Write(due);
}

void Timers::Load(ByteReader& in) {
  const auto groups = in.Read<GroupId>();
  for (GroupId group = 0; group < groups; ++group) Set(group, in.Read<int64_t>());
}

}  // namespace weir
