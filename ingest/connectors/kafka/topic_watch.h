// Makes the requests that a running consumer needs now and then, on a thread of its own, so that
// no poll waits for them.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "ingest/connectors/kafka/client.h"

namespace weir {

class TopicWatch {
 public:
  using Time = std::chrono::steady_clock::time_point;

  // `client` must outlive the watch. Takes the end offset of each partition.
  TopicWatch(KafkaClient& client, std::vector<int64_t> ends);

  size_t partitions() const { return partitions_; }
  // Whether the topic has been out of reach for a good while.
  bool is_lost() const { return is_lost_; }

  // The last that was heard of where a partition's committed records end.
  struct End {
    int64_t offset = 0;
    std::optional<Time> asked_at;  // Empty unless the latest request was answered.
  };
  End end(size_t partition) const;

  // Once its queue has filled, librdkafka 2.0 fetches nothing for up to a second, however soon the
  // queue is drained. Any request to the partitions' leaders ends that sleep.
  void WakeFetchers();

 private:
  void Run(const std::stop_token& stop);

  KafkaClient& client_;
  std::atomic<size_t> partitions_;
  std::atomic<bool> is_lost_ = false;
  mutable std::mutex mutex_;  // Guards the next four.
  std::condition_variable_any changed_;
  bool must_wake_ = false;
  std::vector<int64_t> ends_;
  std::optional<Time> asked_at_;
  std::jthread thread_;
};

}  // namespace weir
