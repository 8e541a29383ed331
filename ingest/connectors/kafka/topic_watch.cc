#include "ingest/connectors/kafka/topic_watch.h"

#include <utility>

namespace weir {
namespace {

constexpr std::chrono::seconds kInterval(1);
constexpr int kFailuresUntilLost = 15;

}  // namespace

TopicWatch::TopicWatch(KafkaClient& client, size_t partitions)
    : client_(client),
      partitions_(partitions),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

bool TopicWatch::is_lost() const { return failures_ >= kFailuresUntilLost; }

void TopicWatch::WakeFetchers() {
  const std::scoped_lock lock(mutex_);
  must_wake_ = true;
  changed_.notify_one();
}

void TopicWatch::Run(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, kInterval, [this] { return must_wake_; });
    const bool wakes = std::exchange(must_wake_, false);
    lock.unlock();
    if (stop.stop_requested()) return;
    try {
      if (wakes) client_.OffsetsAt(RD_KAFKA_OFFSET_END, partitions_, kInterval);
      partitions_ = client_.CountPartitions(kInterval);
      failures_ = 0;
    } catch (const Error&) {
      ++failures_;
    }
  }
}

}  // namespace weir
