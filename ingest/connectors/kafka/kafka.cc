#include "ingest/connectors/kafka/kafka.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <limits>

#include <utility>

#include "core/limits.h"
#include "core/types/datetime.h"
#include "ingest/buffer.h"
#include "ingest/bytes.h"
#include "ingest/connectors/kafka/client.h"
#include "ingest/connectors/kafka/topic_watch.h"

namespace weir {
namespace {

using namespace std::chrono_literals;

struct KafkaParcel final : Parcel {
  std::string Locate(const char* record) const override {
    const auto after = std::ranges::upper_bound(pieces, record, {}, &std::string_view::data);
    return fmt::format("{} partition {} offset {}", topic, partition,
                       offsets[after - pieces.begin() - 1]);
  }

  std::string topic;
  int32_t partition = 0;
  std::vector<int64_t> offsets;  // One for each piece.
};

// In the form that KafkaClient::OffsetsAt takes.
int64_t StartTime(const Options& options) {
  const Option* start = options.Find("start");
  if (start == nullptr || ToLower(start->value) == "earliest") return RD_KAFKA_OFFSET_BEGINNING;
  if (ToLower(start->value) == "latest") return RD_KAFKA_OFFSET_END;
  const RowResult<TimestampTz> time = ParseTimestampTz(start->value);
  if (!time || !IsFinite(*time))
    throw start->Invalid("must be 'earliest', 'latest' or a timestamp");
  return (std::max<int64_t>(time->micros, 0) + 999) / 1000;
}

bool StopsAtLatest(const Options& options) {
  constexpr std::array<std::string_view, 2> kChoices = {"never", "latest"};
  const Option* stop = options.Find("stop");
  return stop != nullptr && stop->AsChoice(kChoices) == 1;
}

class KafkaFeed final : public Feed {
 public:
  KafkaFeed(const Options& options, const FormatChoice& formats)
      : syntax_(formats.ForMessages().MessageSyntax()),
        stops_(StopsAtLatest(options)),
        client_(options, stops_) {
    const int64_t start_time = StartTime(options);
    const size_t count = client_.CountPartitions(kOpenTimeout);
    const std::vector<int64_t> ends = client_.OffsetsAt(RD_KAFKA_OFFSET_END, count, kOpenTimeout);
    std::vector<int64_t> starts = client_.OffsetsAt(start_time, count, kOpenTimeout);
    for (size_t i = 0; i < count; ++i) {
      if (starts[i] < 0) starts[i] = ends[i];
      partitions_.push_back({starts[i], starts[i], stops_ ? std::max(starts[i], ends[i]) : kNever});
    }
    client_.Assign(0, starts);
    watch_.emplace(client_, count);
  }

  std::shared_ptr<const Parcel> Poll(std::chrono::milliseconds timeout) override {
    AssignNewPartitions();
    const rd_kafka_message_t* first = Peek(timeout);
    if (first == nullptr) {
      if (stops_ && !ended() && watch_->is_lost()) throw client_.Failure("it is out of reach");
      return nullptr;
    }
    if (first->err != RD_KAFKA_RESP_ERR_NO_ERROR) throw Explain(*first);

    auto parcel = std::make_shared<KafkaParcel>();
    parcel->topic = client_.topic();
    parcel->partition = first->partition;
    if (first->len > kMaxRecordBytes) {
      parcel->refusal = RecordTooLong();
    } else {
      parcel->syntax = syntax_;
    }
    Gather(*parcel, parcel->syntax ? std::max(first->len, kChunkBytes) : kChunkBytes);
    return parcel;
  }

  bool ended() const override {
    return std::ranges::all_of(partitions_, [](const Partition& p) { return p.next >= p.end; });
  }
  bool is_repeatable() const override { return false; }

  std::optional<Source::Extent> extent() const override {
    if (!stops_) return std::nullopt;
    Source::Extent extent;
    for (const Partition& partition : partitions_) {
      extent.read += std::min(partition.next, partition.end) - partition.start;
      extent.total += partition.end - partition.start;
    }
    return extent;
  }

 private:
  static constexpr auto kOpenTimeout = 4s;
  static constexpr int64_t kNever = std::numeric_limits<int64_t>::max();

  struct Partition {
    int64_t start = 0;
    int64_t next = 0;
    int64_t end = kNever;
  };

  // All that a new partition holds came after the source's start.
  void AssignNewPartitions() {
    const size_t known = partitions_.size();
    const size_t count = watch_->partitions();
    if (stops_ || count <= known) return;
    partitions_.resize(count);
    client_.Assign(known, std::vector<int64_t>(count - known, 0));
  }

  void Fetch(std::chrono::milliseconds timeout) {
    client_.Consume(0ms, fetched_);
    if (fetched_.empty()) {
      if (client_.CouldFillQueue(burst_messages_, burst_bytes_)) watch_->WakeFetchers();
      burst_messages_ = burst_bytes_ = 0;
      if (timeout > 0ms) client_.Consume(timeout, fetched_);
    }
    burst_messages_ += fetched_.size();
    for (const KafkaMessage& message : fetched_) burst_bytes_ += message->len;
  }

  // The next message that has a value to read or an error to report, if one has come.
  const rd_kafka_message_t* Peek(std::chrono::milliseconds timeout) {
    while (true) {
      if (fetched_.empty() && !ended()) Fetch(std::exchange(timeout, 0ms));
      if (fetched_.empty()) return nullptr;
      const rd_kafka_message_t& message = *fetched_.front();
      const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
      if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) return &message;
      Partition& partition = partitions_[message.partition];
      if (!is_end && message.len > 0 && message.offset < partition.end) return &message;
      // An end is reported past any transaction markers, which no message shows.
      partition.next = std::max(partition.next, message.offset + (is_end ? 0 : 1));
      fetched_.pop_front();
    }
  }

  // Copies messages of the parcel's partition for as long as they fit. The first always does,
  // unless it is refused: then only its start is kept.
  void Gather(KafkaParcel& parcel, size_t capacity) {
    const std::shared_ptr<char[]> buffer = TakeBuffer(capacity);
    parcel.buffer = buffer;
    size_t used = 0;
    const rd_kafka_message_t* message = fetched_.front().get();
    do {
      const std::string_view value(static_cast<const char*>(message->payload), message->len);
      parcel.pieces.emplace_back(buffer.get() + used,
                                 value.copy(buffer.get() + used, capacity - used));
      used += parcel.pieces.back().size();
      parcel.offsets.push_back(message->offset);
      partitions_[parcel.partition].next = message->offset + 1;
      fetched_.pop_front();
      message = Peek(0ms);
    } while (message != nullptr && message->err == RD_KAFKA_RESP_ERR_NO_ERROR &&
             message->partition == parcel.partition && message->len <= capacity - used);
  }

  Error Explain(const rd_kafka_message_t& message) const {
    if (message.err != RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      return client_.Failure(rd_kafka_message_errstr(&message));
    }
    return client_
        .Failure(fmt::format("partition {} no longer has offset {}, which was to be read next",
                             message.partition, partitions_.at(message.partition).next))
        .Hint("records were deleted unread, or the topic was made anew; run again to go on");
  }

  std::shared_ptr<const Syntax> syntax_;
  bool stops_;
  KafkaClient client_;
  std::vector<Partition> partitions_;
  std::deque<KafkaMessage> fetched_;
  // Taken since the queue was last found empty.
  size_t burst_messages_ = 0;
  size_t burst_bytes_ = 0;
  std::optional<TopicWatch> watch_;
};

constexpr std::array<std::string_view, 5> kOptionKeys = {"brokers", "topic", "start", "stop",
                                                         "kafka.*"};

}  // namespace

constinit const ConnectorKind kKafkaConnector = {
    "kafka", kOptionKeys,
    [](const Options& options, const FormatChoice& formats) -> std::unique_ptr<Feed> {
      return std::make_unique<KafkaFeed>(options, formats);
    }};

}  // namespace weir
