// Input comes in partitions, such as the files of a glob or the partitions of a topic. Each has its
// own order, and a reader may choose which to read next.
#pragma once

#include <absl/functional/function_ref.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weir {

// Counts from 0 within one input, in the order of opening.
using PartitionId = uint32_t;

struct PartitionChanges {
  std::vector<std::string> opened;  // Their names, for users.
  std::vector<PartitionId> ended;   // All that they held has been read.
};

// If it has neither, the partition may or may not hold more, as when a broker is out of reach.
struct Backlog {
  // There are unread records, at hand or on their way.
  bool is_behind = false;
  // This long ago, it was known to hold nothing but what has been read.
  std::optional<std::chrono::microseconds> empty_ago;
  // It is behind, but only by records that came after it was opened.
  bool is_past_opening = false;
};

struct Extent {
  uint64_t read = 0;
  uint64_t total = 0;
};

// Gives pieces: whatever whole records of one partition have arrived, up to a chunk's worth. Used
// by one thread at a time. What is not const throws an Error if the input cannot go on.
template <typename Piece>
class PartitionedInput {
 public:
  using PiecePtr = std::shared_ptr<const Piece>;

  virtual ~PartitionedInput() = default;

  // These two do not wait, and give null if nothing is at hand.
  virtual PiecePtr ReadAny() = 0;
  virtual PiecePtr Read(PartitionId partition) = 0;
  // Returns when more may have arrived, or after `timeout`.
  virtual void Await(std::chrono::milliseconds timeout) = 0;

  // Null if nothing came within `timeout`, or if the input has ended.
  PiecePtr Poll(std::chrono::milliseconds timeout) {
    using std::chrono::steady_clock;
    const auto deadline = steady_clock::now() + timeout;
    while (true) {
      if (PiecePtr piece = ReadAny()) return piece;
      const auto left = deadline - steady_clock::now();
      if (ended() || left.count() <= 0) return nullptr;
      Await(std::chrono::ceil<std::chrono::milliseconds>(left));
    }
  }

  // Since the last call. The first gives all partitions that are there from the start.
  virtual PartitionChanges TakeChanges() = 0;
  virtual Backlog Measure(PartitionId partition) = 0;
  // Shows the first pieces of a partition of a repeatable input until `satisfied`, keeping nothing
  // open. They are still to be read.
  virtual void Preview(PartitionId /*partition*/,
                       absl::FunctionRef<bool(const PiecePtr&)> /*satisfied*/) {}

  virtual bool ended() const = 0;
  // Whether it never ends.
  virtual bool is_live() const = 0;
  // Whether it is all there, and opening it again gives the same bytes at little cost.
  virtual bool is_repeatable() const = 0;
  // How far it has come, in any unit, if it has a known end.
  virtual std::optional<Extent> extent() const = 0;
};

}  // namespace weir
