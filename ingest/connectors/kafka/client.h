// A librdkafka consumer of one topic. It joins no group, commits nothing and prints nothing.
#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/options.h"

namespace weir {

struct KafkaDeleter {
  void operator()(rd_kafka_t* client) const;
  void operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
  void operator()(rd_kafka_error_t* error) const { rd_kafka_error_destroy(error); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(const rd_kafka_metadata_t* data) const { rd_kafka_metadata_destroy(data); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
};
template <typename T>
using KafkaHandle = std::unique_ptr<T, KafkaDeleter>;

// Must not outlive its client.
using KafkaMessage = KafkaHandle<rd_kafka_message_t>;

class KafkaClient {
 public:
  // Throws an Error on a bad option. Errors never show the value of a "kafka.*" option.
  // Each partition has a queue of fetched messages, so their number sets the size of each.
  explicit KafkaClient(const Options& options, size_t partitions = 1);
  ~KafkaClient();

  const std::string& topic() const { return topic_; }
  // Whether so much could have filled a partition's queue.
  bool CouldFillQueue(size_t messages, size_t bytes) const;

  // How long a broker may hold a fetch, and with it every other request.
  std::chrono::milliseconds fetch_wait() const { return fetch_wait_; }

  // These two throw an Error if the topic cannot be reached. Any thread may call them.
  size_t CountPartitions(std::chrono::milliseconds timeout);

  // For each partition, the first offset at or after a time in milliseconds, or -1 if there is
  // none. RD_KAFKA_OFFSET_BEGINNING and RD_KAFKA_OFFSET_END serve as times, too.
  std::vector<int64_t> OffsetsAt(int64_t time, size_t partitions,
                                 std::chrono::milliseconds timeout);

  // Adds the next partitions, each from its offset.
  void Assign(std::span<const int64_t> offsets);

  // Fills an empty `messages` with some of what has been fetched of a partition. Once its queue is
  // full, no more of it is fetched, and the others go on.
  void Consume(size_t partition, std::deque<KafkaMessage>& messages);
  // Returns once a queue that was empty has got something since the last call, or after `timeout`.
  void Await(std::chrono::milliseconds timeout);
  // Throws any error that concerns no one partition.
  void CheckErrors();
  // As of the last fetch, open transactions included. Negative before the first.
  int64_t HighWatermark(size_t partition) const;

  Error Failure(std::string_view problem) const;

 private:
  KafkaHandle<rd_kafka_topic_partition_list_t> ListPartitions(
      size_t first, std::span<const int64_t> offsets) const;

  std::string brokers_;
  std::string topic_;
  size_t queue_messages_ = 0;
  size_t queue_bytes_ = 0;
  std::chrono::milliseconds fetch_wait_{};
  std::mutex mutex_;
  std::condition_variable fetched_;
  bool has_fetched_ = false;  // Guarded by mutex_.
  std::string last_problem_;  // With a connection. Guarded by mutex_.
  KafkaHandle<rd_kafka_t> consumer_;
  KafkaHandle<rd_kafka_topic_t> topic_handle_;
  KafkaHandle<rd_kafka_queue_t> common_queue_;
  std::vector<KafkaHandle<rd_kafka_queue_t>> queues_;
};

}  // namespace weir
