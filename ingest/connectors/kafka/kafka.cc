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
        start_time_(StartTime(options)),
        client_(options, KafkaClient(options).CountPartitions(kOpenTimeout)) {
    const size_t count = client_.CountPartitions(kOpenTimeout);
    const std::vector<int64_t> ends = client_.OffsetsAt(RD_KAFKA_OFFSET_END, count, kOpenTimeout);
    std::vector<int64_t> starts = client_.OffsetsAt(start_time_, count, kOpenTimeout);
    for (size_t i = 0; i < count; ++i) {
      if (starts[i] < 0) starts[i] = ends[i];
      AddPartition(starts[i], stops_ ? std::max(starts[i], ends[i]) : kNever);
      partitions_.back().end_at_opening = ends[i];
    }
    client_.Assign(starts);
    watch_.emplace(client_, ends);
  }

  PiecePtr ReadAny() override {
    Refresh();
    for (size_t tried = 0; tried < partitions_.size(); ++tried) {
      if (PiecePtr parcel = Read(turn_++ % partitions_.size())) return parcel;
    }
    return nullptr;
  }

  PiecePtr Read(PartitionId id) override {
    const rd_kafka_message_t* first = Peek(partitions_[id]);
    if (first == nullptr) return nullptr;
    if (first->err != RD_KAFKA_RESP_ERR_NO_ERROR) throw Explain(*first);

    auto parcel = std::make_shared<KafkaParcel>();
    parcel->topic = client_.topic();
    parcel->partition = id;
    if (first->len > kMaxRecordBytes) {
      parcel->refusal = RecordTooLong();
    } else {
      parcel->syntax = syntax_;
    }
    Gather(*parcel, parcel->syntax ? std::max(first->len, kChunkBytes) : kChunkBytes);
    return parcel;
  }

  void Await(std::chrono::milliseconds timeout) override { client_.Await(timeout); }

  // Silence proves nothing, so only the broker's word on where the partition ends shows it empty.
  Backlog Measure(PartitionId id) override {
    Partition& partition = partitions_[id];
    const bool has_message = Peek(partition) != nullptr;
    const Backlog behind = {.is_behind = true,
                            .is_past_opening = partition.next >= partition.end_at_opening};
    if (has_message) return behind;
    if (partition.ended()) return {};
    const TopicWatch::End end = watch_->end(id);
    if (partition.next < end.offset) return behind;
    const bool has_open_transaction = partition.next < client_.HighWatermark(id);
    if (!end.asked_at || has_open_transaction) return {};
    return {.empty_ago = std::chrono::ceil<std::chrono::microseconds>(
                std::chrono::steady_clock::now() - *end.asked_at)};
  }

  bool ended() const override { return std::ranges::all_of(partitions_, &Partition::ended); }
  bool is_live() const override { return !stops_; }
  bool is_repeatable() const override { return false; }

  std::optional<Extent> extent() const override {
    if (!stops_) return std::nullopt;
    Extent extent;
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
    bool ended() const { return next >= end; }

    PartitionId id = 0;
    int64_t start = 0;
    int64_t next = 0;
    int64_t end = kNever;
    int64_t end_at_opening = 0;
    std::deque<KafkaMessage> fetched;
    // Taken from its queue since the fetchers were last woken for it.
    size_t taken_messages = 0;
    size_t taken_bytes = 0;
  };

  void AddPartition(int64_t start, int64_t end) {
    const PartitionId id =
        ReportOpened(fmt::format("{} partition {}", client_.topic(), partitions_.size()));
    partitions_.push_back({id, start, start, end});
    if (partitions_.back().ended()) ReportEnded(id);
  }

  void Refresh() override {
    client_.CheckErrors();
    if (stops_ && watch_->is_lost() && !ended()) throw client_.Failure("it is out of reach");
    const size_t count = watch_->partitions();
    if (stops_ || count <= partitions_.size()) return;
    // All that a new partition holds came after the source's start.
    const std::vector<int64_t> starts(count - partitions_.size(), 0);
    for (const int64_t start : starts) AddPartition(start, kNever);
    client_.Assign(starts);
  }

  void Fetch(Partition& partition) {
    client_.Consume(partition.id, partition.fetched);
    partition.taken_messages += partition.fetched.size();
    for (const KafkaMessage& message : partition.fetched) partition.taken_bytes += message->len;
    if (!client_.CouldFillQueue(partition.taken_messages, partition.taken_bytes)) return;
    partition.taken_messages = partition.taken_bytes = 0;
    watch_->WakeFetchers();
  }

  // The next message that has a value to read or an error to report, if one has come.
  const rd_kafka_message_t* Peek(Partition& partition) {
    while (!partition.ended()) {
      if (partition.fetched.empty()) Fetch(partition);
      if (partition.fetched.empty()) break;
      const rd_kafka_message_t& message = *partition.fetched.front();
      const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
      if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) return &message;
      if (!is_end && message.len > 0 && message.offset < partition.end) return &message;
      // An end is reported past any transaction markers, which no message shows.
      Pop(partition, message.offset + (is_end ? 0 : 1));
    }
    return nullptr;
  }

  void Pop(Partition& partition, int64_t next) {
    partition.fetched.pop_front();
    partition.next = std::max(partition.next, next);
    if (partition.ended()) ReportEnded(partition.id);
  }

  // Copies messages of the parcel's partition for as long as they fit. The first always does,
  // unless it is refused: then only its start is kept.
  void Gather(KafkaParcel& parcel, size_t capacity) {
    Partition& partition = partitions_[parcel.partition];
    const std::shared_ptr<char[]> buffer = TakeBuffer(capacity);
    parcel.buffer = buffer;
    size_t used = 0;
    const rd_kafka_message_t* message = partition.fetched.front().get();
    do {
      const std::string_view value(static_cast<const char*>(message->payload), message->len);
      parcel.pieces.emplace_back(buffer.get() + used,
                                 value.copy(buffer.get() + used, capacity - used));
      used += parcel.pieces.back().size();
      parcel.offsets.push_back(message->offset);
      Pop(partition, message->offset + 1);
      message = Peek(partition);
    } while (message != nullptr && message->err == RD_KAFKA_RESP_ERR_NO_ERROR &&
             message->len <= capacity - used);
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
  int64_t start_time_;
  KafkaClient client_;
  std::deque<Partition> partitions_;
  size_t turn_ = 0;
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
