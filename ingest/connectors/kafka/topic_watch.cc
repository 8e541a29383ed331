#include "ingest/connectors/kafka/topic_watch.h"

#include <utility>

namespace weir {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kEndsInterval = 200ms;
constexpr auto kCountInterval = 1s;
constexpr auto kPatience = 1s;
constexpr auto kTimeUntilLost = 30s;

}  // namespace

TopicWatch::TopicWatch(KafkaClient& client, std::vector<int64_t> ends)
    : client_(client),
      partitions_(ends.size()),
      ends_(std::move(ends)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

TopicWatch::End TopicWatch::end(size_t partition) const {
  const std::scoped_lock lock(mutex_);
  return partition < ends_.size() ? End{ends_[partition], asked_at_} : End();
}

void TopicWatch::WakeFetchers() {
  const std::scoped_lock lock(mutex_);
  must_wake_ = true;
  changed_.notify_one();
}

void TopicWatch::Run(const std::stop_token& stop) {
  const std::chrono::milliseconds timeout = kPatience + client_.fetch_wait();
  Time counted_at = steady_clock::now();
  std::optional<Time> failing_since;
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, kEndsInterval, [this] { return must_wake_; });
    must_wake_ = false;
    lock.unlock();
    if (stop.stop_requested()) return;
    const Time now = steady_clock::now();
    try {
      if (now - counted_at >= kCountInterval) {
        partitions_ = client_.CountPartitions(timeout);
        counted_at = now;
      }
      std::vector<int64_t> ends = client_.OffsetsAt(RD_KAFKA_OFFSET_END, partitions_, timeout);
      lock.lock();
      ends_ = std::move(ends);
      asked_at_ = now;
      failing_since.reset();
    } catch (const Error&) {
      lock.lock();
      asked_at_.reset();
      failing_since = failing_since.value_or(now);
    }
    is_lost_ = failing_since && now - *failing_since >= kTimeUntilLost;
  }
}

}  // namespace weir
