// A state and a timer for each key of each intake, and an account of their memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "stems/groups/group_table.h"
#include "stems/held/timers.h"

namespace weir {

// A State has bytes(): what it holds beyond itself, in constant time. That of a new one is 0.
template <typename State>
class KeyedStates {
 public:
  explicit KeyedStates(std::span<const Type> key_types) : table_(key_types) {}

  // The group of each row.
  void FindOrAdd(const Changes& changes, std::span<GroupId> groups) {
    table_.FindOrAdd(changes.rows.columns, changes.owners, {}, groups);
    Grow();
  }

  IntakeId intake(GroupId group) const { return table_.intake(group); }
  const State& operator[](GroupId group) const { return states_[group]; }
  // The one way to change a state: calls change(State&).
  void Update(GroupId group, auto change) {
    State& state = states_[group];
    held_bytes_ -= state.bytes();
    change(state);
    held_bytes_ += state.bytes();
  }
  void Erase(GroupId group) {
    held_bytes_ -= states_[group].bytes();
    std::exchange(states_[group], State());
    timers_.Cancel(group);
    table_.Erase(group);
  }
  // `visit` may erase the group that it is given.
  void ForEach(auto visit) const { table_.ForEach(visit); }

  // Notes that a group has changed, and returns whether that is news.
  bool Touch(GroupId group) {
    if (is_touched_[group]) return false;
    is_touched_[group] = true;
    touched_.push_back(group);
    return true;
  }
  // Visits each of them, in the order of their first touch, and forgets that they were touched.
  void TakeTouched(auto visit) {
    for (const GroupId group : touched_) {
      is_touched_[group] = false;
      visit(group);
    }
    touched_.clear();
  }

  Timers& timers() { return timers_; }
  int64_t due() const { return timers_.due(); }

  // Gives back memory once most groups are gone, and may renumber the rest. None may be touched.
  void Shrink() {
    if (!table_.sparse()) return;
    const std::vector<GroupId> kept = table_.Compact();
    KeepOnly(kept, states_);
    timers_.Renumber(kept);
    is_touched_ = std::vector<bool>(kept.size());
    touched_ = std::vector<GroupId>();
  }

  // These serve the methods of Stem that have the same names. release(group) precedes an erasure.
  void Forget(std::span<const IntakeId> intakes, auto release) {
    ForEach([&](GroupId group) {
      if (!std::ranges::binary_search(intakes, intake(group))) return;
      release(group);
      Erase(group);
    });
    Shrink();
  }
  void Forget(std::span<const IntakeId> intakes) {
    Forget(intakes, [](GroupId) {});
  }
  size_t bytes() const {
    return table_.bytes() + timers_.bytes() + (states_.capacity() * sizeof(State)) + held_bytes_ +
           (is_touched_.capacity() / 8) + (touched_.capacity() * sizeof(GroupId));
  }
  void Measure(std::span<size_t> bytes_by_intake) const {
    ForEach([&](GroupId group) {
      bytes_by_intake[intake(group)] +=
          table_.BytesOf(group) + sizeof(State) + states_[group].bytes();
    });
  }
  // Calls save(const State&).
  void Save(ByteWriter& out, auto save) const {
    table_.Save(out);
    timers_.Save(out);
    ForEach([&](GroupId group) { save(states_[group]); });
  }
  // Calls load(intake, State&).
  void Load(ByteReader& in, auto load) {
    table_.Load(in);
    timers_.Load(in);
    Grow();
    ForEach(
        [&](GroupId group) { Update(group, [&](State& state) { load(intake(group), state); }); });
  }

 private:
  void Grow() {
    states_.resize(table_.limit());
    is_touched_.resize(table_.limit());
  }

  GroupTable table_;
  std::vector<State> states_;
  Timers timers_;
  std::vector<bool> is_touched_;
  std::vector<GroupId> touched_;
  size_t held_bytes_ = 0;
};

}  // namespace weir
