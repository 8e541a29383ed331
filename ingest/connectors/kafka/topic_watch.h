// Makes the requests that a running consumer needs now and then, on a thread of its own, so that
// no poll waits for them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "ingest/connectors/kafka/client.h"

namespace weir {

class TopicWatch {
 public:
  // `client` must outlive the watch.
  TopicWatch(KafkaClient& client, size_t partitions);

  size_t partitions() const { return partitions_; }
  // Whether the topic has been out of reach for a good while.
  bool is_lost() const;

  // Once its queue has filled, librdkafka 2.0 fetches nothing for up to a second, however soon the
  // queue is drained. Any request to the partitions' leaders ends that sleep.
  void WakeFetchers();

 private:
  void Run(const std::stop_token& stop);

  KafkaClient& client_;
  std::atomic<size_t> partitions_;
  std::atomic<int> failures_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool must_wake_ = false;  // Guarded by mutex_.
  std::jthread thread_;
};

}  // namespace weir
