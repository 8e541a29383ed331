// The aggregate states of one SteM's slices, panes and windows. One number stands for a state of
// each aggregate. Work on them is queued, so that one call of an aggregate serves many cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "stems/aggregates/accumulators.h"
#include "stems/windows/cells.h"

namespace weir::windows {

inline constexpr StateId kNoState = std::numeric_limits<StateId>::max();

class StatePool {
 public:
  // Stays empty.
  static constexpr StateId kEmpty = 0;

  // Catches up with aggregates that have been added.
  void Follow(const Cells& cells);

  StateId Allocate() {
    if (free_.empty()) return limit_++;
    const StateId state = free_.back();
    free_.pop_back();
    return state;
  }

  // Takes effect at the next AddRows.
  void QueueRow(uint32_t row, StateId to, std::span<const uint32_t> aggregates) {
    for (const uint32_t aggregate : aggregates) columns_[aggregate].rows.Add(row, to);
  }
  void AddRows(const Batch& rows);
  // Adds row i to states[i], at once.
  void AddRows(const Batch& rows, StateIds states, std::span<const uint32_t> aggregates);

  // They take effect in order, at the next Merge.
  void QueueMerge(StateId from, StateId to, std::span<const uint32_t> aggregates) {
    for (const uint32_t aggregate : aggregates) columns_[aggregate].merges.Add(from, to);
  }
  void Merge();

  // The state lasts until the next Recycle. It must be empty for all other aggregates.
  void Release(StateId state, std::span<const uint32_t> aggregates) {
    for (const uint32_t aggregate : aggregates) columns_[aggregate].released.push_back(state);
    released_.push_back(state);
  }
  // Merges first.
  void Recycle();

  const Accumulators& operator[](uint32_t aggregate) const { return *columns_[aggregate].states; }
  size_t released() const { return released_.size(); }
  size_t used() const { return limit_ - free_.size(); }
  size_t limit() const { return limit_; }

  size_t bytes() const;
  size_t BytesOf(StateId state) const;

  // A pool is saved as its shape, and then any of its states.
  void SaveShape(ByteWriter& out) const;
  void LoadShape(const Cells& cells, ByteReader& in);
  void Save(StateId state, ByteWriter& out) const;
  StateId Load(ByteReader& in);

 private:
  struct Queue {
    void Add(uint32_t source, StateId target) {
      from.push_back(source);
      to.push_back(target);
    }
    void Clear() {
      from.clear();
      to.clear();
    }

    std::vector<uint32_t> from;
    std::vector<StateId> to;
  };
  struct Column {
    std::unique_ptr<Accumulators> states;
    Queue rows;
    Queue merges;
    std::vector<StateId> released;
  };

  void AddColumns(const Cells& cells, size_t count);
  void Grow();

  std::vector<Column> columns_;
  std::vector<StateId> free_;
  std::vector<StateId> released_;
  StateId limit_ = kEmpty + 1;
  StateId size_ = 0;  // Of each column.
};

}  // namespace weir::windows
