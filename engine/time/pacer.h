// Reads partitions in the order of their event times, so that no state piles up for one that runs
// ahead of the watermark. It decides only the order of reading, and never which rows are late.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/time/open_partition.h"
#include "engine/time/watermarks.h"

namespace weir {

class Pacer {
 public:
  // If more files than this overlap in time, the others wait, and hold the watermark back.
  static constexpr size_t kMostOpenFiles = 256;
  // How far a partition may run ahead of one whose records are on their way.
  static constexpr int64_t kSlack = 5 * kMicrosPerSecond;

  explicit Pacer(const Watermarks& watermarks) : watermarks_(watermarks) {}

  // It is forgotten once it has ended.
  void Add(std::shared_ptr<OpenPartition> partition);

  // Reads the partition that is furthest behind, of those that have records. One that is merely
  // quiet holds up no other. It may instead look up where a file starts, and say so in `events`.
  Reading Read(int64_t clock, std::vector<PartitionEvent>& events);

 private:
  // By how far each had come when it was last looked at.
  using Queue = std::multimap<int64_t, std::shared_ptr<OpenPartition>>;

  Queue::iterator Update(Queue& queue, Queue::iterator from) const;
  Queue::iterator ChooseFile();

  const Watermarks& watermarks_;
  std::deque<std::shared_ptr<OpenPartition>> unseen_files_;
  Queue closed_files_;
  Queue open_files_;
  Queue others_;  // These may have nothing at hand.
};

}  // namespace weir
