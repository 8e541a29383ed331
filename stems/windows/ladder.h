// Sorts rows into the buckets between the constants of one-sided ranges.
//
// Each constant is a rung: an integer that is the higher the fewer rows the range takes. A row's
// floor is the highest rung that it satisfies, so it is in a range exactly if its floor is at least
// that range's rung. This stays true as other rungs come and go.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/columns/vector.h"
#include "stems/windows/window_operator.h"

namespace weir::windows {

using Rung = int64_t;

// A sorted set of rungs.
class Rungs {
 public:
  // It counts from the next Settle on.
  void Add(Rung rung) { rungs_.push_back(rung); }
  void Settle();

  // How many are at or below `rung`. There must be some rungs. It has no branch to mispredict.
  uint32_t CountUpTo(Rung rung) const {
    const Rung* const rungs = rungs_.data();
    size_t at = 0;
    for (size_t left = rungs_.size(); left > 1; left -= left / 2) {
      at += (left / 2) & -static_cast<size_t>(rungs[at + (left / 2)] <= rung);
    }
    return static_cast<uint32_t>(at + static_cast<size_t>(rungs[at] <= rung));
  }
  Rung operator[](size_t index) const { return rungs_[index]; }
  size_t size() const { return rungs_.size(); }

 private:
  absl::InlinedVector<Rung, 2> rungs_;
  size_t sorted_ = 0;
};

// Ranges that differ only in their constants.
class Ladder {
 public:
  using Range = WindowMember::Range;

  static Rung RungOf(const Range& range);

  explicit Ladder(const Range& like)
      : column_(like.column), above_(like.above), inclusive_(like.inclusive) {}

  // False if another constant has the same rung, as only numerics that round alike do.
  bool Admits(const Range& range) const;
  void Add(const Range& range);
  void Settle();
  void KeepOnly(Rungs rungs);

  // Gives a number that compares with each rung as the row's floor does, and is cheaper to find.
  // False if the row is in none of the ranges.
  bool FindHeight(const Batch& rows, uint32_t row, Rung& height) const;
  Rung FloorAt(Rung height) const { return rungs_[rungs_.CountUpTo(height) - 1]; }
  size_t size() const { return rungs_.size(); }

 private:
  uint32_t column_;
  bool above_;
  bool inclusive_;
  Rung lowest_ = 0;
  std::unique_ptr<absl::flat_hash_map<Rung, Numeric>> numerics_;
  Rungs rungs_;
};

}  // namespace weir::windows
