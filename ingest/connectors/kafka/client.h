// A librdkafka consumer of one topic. It joins no group, commits nothing and prints nothing.
#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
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
  KafkaClient(const Options& options, bool reports_partition_ends);

  const std::string& topic() const { return topic_; }
  // Whether so much could have filled the queue of fetched messages.
  bool CouldFillQueue(size_t messages, size_t bytes) const;

  // These two throw an Error if the topic cannot be reached. Any thread may call them.
  size_t CountPartitions(std::chrono::milliseconds timeout);

  // For each partition, the first offset at or after a time in milliseconds, or -1 if there is
  // none. RD_KAFKA_OFFSET_BEGINNING and RD_KAFKA_OFFSET_END serve as times, too.
  std::vector<int64_t> OffsetsAt(int64_t time, size_t partitions,
                                 std::chrono::milliseconds timeout);

  // Adds consecutive partitions, each from its offset.
  void Assign(size_t first_partition, std::span<const int64_t> offsets);

  // Appends what has been fetched or, given any time to wait, the first message to come.
  void Consume(std::chrono::milliseconds timeout, std::deque<KafkaMessage>& messages);

  Error Failure(std::string_view problem) const;

 private:
  KafkaHandle<rd_kafka_topic_partition_list_t> ListPartitions(
      size_t first, std::span<const int64_t> offsets) const;

  std::string brokers_;
  std::string topic_;
  size_t queue_messages_ = 0;
  size_t queue_bytes_ = 0;
  std::mutex mutex_;
  std::string last_problem_;  // With a connection. Guarded by mutex_.
  KafkaHandle<rd_kafka_t> consumer_;
  KafkaHandle<rd_kafka_topic_t> topic_handle_;
  KafkaHandle<rd_kafka_queue_t> queue_;
};

}  // namespace weir
