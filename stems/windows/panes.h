// What one view has gathered of one group's open windows.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "stems/windows/cells.h"
#include "stems/windows/state_pool.h"

namespace weir::windows {

// The rows of some time that have one floor.
struct Bucket {
  Rung floor = 0;
  StateId state = kNoState;
};
using Buckets = absl::InlinedVector<Bucket, 1>;

// Merges buckets into new ones, which are as coarse as a view's rungs allow.
class Tally {
 public:
  Tally(StatePool& pool, std::span<const Type> input) : pool_(pool), unpacker_(input) {}

  // It must be empty.
  void Start(const View& view);
  // Adds held rows of `cell`, the view's.
  void Add(std::span<const Word> rows, uint32_t stride, const Cell& cell);
  void Add(const Bucket& bucket);
  // The same, but it takes the state over.
  void Adopt(const Bucket& bucket);
  // By rising floor. Their states are the caller's, and it is empty again.
  Buckets Take();

  StatePool& pool() { return pool_; }
  const View& view() const { return *view_; }

 private:
  StateId StateOf(uint32_t rung) {
    StateId& state = by_rung_[rung];
    if (state == kNoState) {
      state = pool_.Allocate();
      used_.push_back(rung);
    }
    return state;
  }

  StatePool& pool_;
  Unpacker unpacker_;
  const View* view_ = nullptr;
  std::vector<StateId> by_rung_;
  std::vector<uint32_t> used_;
};

// A queue of panes, in order of time. Runs of them are summed up in a tree, so that a window of n
// panes takes O(log n) merges, and no row is held more than O(log n) times.
class Panes {
 public:
  // Adds what `tally` holds, as a new pane.
  void Push(int64_t start, Tally& tally);
  // Moves the last pane into `tally` if it has this start, so that more can be added to it.
  void Reopen(int64_t start, Tally& tally);
  // Drops the panes that start before `start`.
  void DropBefore(int64_t start, StatePool& pool, std::span<const uint32_t> aggregates);

  // All rows, by rising floor, each bucket including those above it. They last until the pool is
  // recycled.
  Buckets Total(Tally& tally) const;

  size_t bytes() const { return (nodes_.capacity() * sizeof(Node)) + (buckets_ * sizeof(Bucket)); }
  size_t BytesOfStates(const StatePool& pool) const;
  void Save(const StatePool& pool, ByteWriter& out) const;
  void Load(StatePool& pool, ByteReader& in);

 private:
  static constexpr size_t kFanOut = 8;

  // A node follows its descendants, and a leaf is a pane.
  struct Node {
    int64_t start = 0;
    uint32_t descendants = 0;
    Buckets buckets;
  };

  void Append(Node node);
  // Gives the last kFanOut roots a parent if they are alike and whole.
  bool Join(Tally& tally);

  std::vector<Node> nodes_;
  uint32_t first_ = 0;  // Those before it have been dropped.
  size_t buckets_ = 0;
};

}  // namespace weir::windows
