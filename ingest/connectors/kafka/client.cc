#include "ingest/connectors/kafka/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/types/number.h"
#include "ingest/connector.h"

namespace weir {
namespace {

constexpr std::string_view kPrefix = "kafka.";

// Nothing that runs code, or alters offsets, isolation or transactions.
constexpr std::string_view kAllowedSettings[] = {"broker.address.family",
                                                 "check.crcs",
                                                 "client.id",
                                                 "client.rack",
                                                 "connections.max.idle.ms",
                                                 "enable.ssl.certificate.verification",
                                                 "fetch.error.backoff.ms",
                                                 "fetch.max.bytes",
                                                 "fetch.min.bytes",
                                                 "fetch.wait.max.ms",
                                                 "group.id",
                                                 "max.partition.fetch.bytes",
                                                 "queued.max.messages.kbytes",
                                                 "queued.min.messages",
                                                 "receive.message.max.bytes",
                                                 "reconnect.backoff.max.ms",
                                                 "reconnect.backoff.ms",
                                                 "sasl.mechanism",
                                                 "sasl.mechanisms",
                                                 "sasl.password",
                                                 "sasl.username",
                                                 "security.protocol",
                                                 "socket.keepalive.enable",
                                                 "socket.nagle.disable",
                                                 "socket.receive.buffer.bytes",
                                                 "socket.timeout.ms",
                                                 "ssl.ca.location",
                                                 "ssl.ca.pem",
                                                 "ssl.certificate.location",
                                                 "ssl.certificate.pem",
                                                 "ssl.endpoint.identification.algorithm",
                                                 "ssl.key.location",
                                                 "ssl.key.password",
                                                 "ssl.key.pem",
                                                 "ssl.keystore.location",
                                                 "ssl.keystore.password"};

constexpr std::pair<const char*, const char*> kSettings[] = {
    {"client.id", "weir"},
    {"group.id", "weir"},  // assign() needs one, though the group is never joined.
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"auto.offset.reset", "error"},
    {"enable.partition.eof", "true"},
    {"isolation.level", "read_committed"},
    {"allow.auto.create.topics", "false"},
    {"ssl.endpoint.identification.algorithm", "https"},
    {"fetch.wait.max.ms", "100"},
    {"log_level", "0"},
};

// librdkafka's own complaint would repeat the value.
bool Set(rd_kafka_conf_t* conf, const char* name, const char* value) {
  std::array<char, 1> unused{};
  return rd_kafka_conf_set(conf, name, value, unused.data(), unused.size()) == RD_KAFKA_CONF_OK;
}

// Up to four partitions have librdkafka's default sizes, and more share what four would have.
void SizeQueues(rd_kafka_conf_t* conf, size_t partitions) {
  constexpr size_t kFullSized = 4;
  constexpr size_t kMostShares = 32;
  const size_t shares = std::clamp<size_t>(partitions / kFullSized, 1, kMostShares);
  const auto share = [conf](const char* name, size_t whole, size_t parts) {
    Set(conf, name, std::to_string(whole / parts).c_str());
  };
  share("queued.min.messages", 100'000, shares);
  share("queued.max.messages.kbytes", 65'536, shares);
  share("max.partition.fetch.bytes", size_t{1} << 20, std::max<size_t>(shares / kFullSized, 1));
}

size_t GetNumber(const rd_kafka_conf_t* conf, const char* name) {
  std::array<char, 32> digits{};
  size_t size = digits.size();
  rd_kafka_conf_get(conf, name, digits.data(), &size);
  return *ParseInt64(digits.data());
}

// These errors have no place, since showing the statement would show the value.
void SetUserOption(rd_kafka_conf_t* conf, const Option& option) {
  const Option unplaced = {.key = option.key};
  const std::string name = option.key.substr(kPrefix.size());
  if (std::ranges::find(kAllowedSettings, name) == std::end(kAllowedSettings)) {
    std::string hint = DidYouMean(name, kAllowedSettings);
    if (hint.empty()) hint = "only settings for security, connections and fetch sizes are";
    throw unplaced.Invalid("is not allowed").Hint(hint);
  }
  if (!Set(conf, name.c_str(), option.value.c_str())) {
    throw unplaced.Invalid("has a value that librdkafka does not accept");
  }
}

}  // namespace

// Closing would only leave a group and commit offsets, and waits for an unreachable broker.
void KafkaDeleter::operator()(rd_kafka_t* client) const {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

KafkaClient::KafkaClient(const Options& options, size_t partitions)
    : brokers_(RequireOption(options, "brokers").value),
      topic_(RequireOption(options, "topic").value) {
  if (brokers_.find('@') != std::string::npos) {
    throw Option{.key = "brokers"}.Invalid("must be a list of host:port, with no user or password");
  }
  KafkaHandle<rd_kafka_conf_t> conf(rd_kafka_conf_new());
  for (const auto& [name, value] : kSettings) Set(conf.get(), name, value);
  Set(conf.get(), "bootstrap.servers", brokers_.c_str());
  SizeQueues(conf.get(), partitions);
  for (const Option& option : options) {
    if (option.key.starts_with(kPrefix)) SetUserOption(conf.get(), option);
  }
  queue_messages_ = GetNumber(conf.get(), "queued.min.messages");
  queue_bytes_ = GetNumber(conf.get(), "queued.max.messages.kbytes") * 1000;
  fetch_wait_ = std::chrono::milliseconds(GetNumber(conf.get(), "fetch.wait.max.ms"));
  rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  rd_kafka_conf_set_opaque(conf.get(), this);
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* text, void* self) {
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;  // The one before it says why.
    auto& client = *static_cast<KafkaClient*>(self);
    const std::scoped_lock lock(client.mutex_);
    client.last_problem_ = text;
  });

  std::array<char, 512> problem{};
  consumer_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, conf.get(), problem.data(), problem.size()));
  if (!consumer_) throw Failure(problem.data());
  std::ignore = conf.release();  // The consumer has taken it over.
  topic_handle_.reset(rd_kafka_topic_new(consumer_.get(), topic_.c_str(), nullptr));
  if (!topic_handle_) throw Failure("its name is not valid");
  common_queue_.reset(rd_kafka_queue_get_consumer(consumer_.get()));
  if (!common_queue_) throw Option{.key = "kafka.group.id"}.Invalid("cannot be empty");
}

KafkaClient::~KafkaClient() {
  for (const auto& queue : queues_) rd_kafka_queue_cb_event_enable(queue.get(), nullptr, nullptr);
}

// With a margin, as librdkafka also counts keys and its own entries.
bool KafkaClient::CouldFillQueue(size_t messages, size_t bytes) const {
  return messages * 2 >= queue_messages_ || bytes * 2 >= queue_bytes_;
}

Error KafkaClient::Failure(std::string_view problem) const {
  return {sqlstate::kConnectionFailure,
          fmt::format("cannot read topic \"{}\" at {}: {}", topic_, brokers_, problem)};
}

size_t KafkaClient::CountPartitions(std::chrono::milliseconds timeout) {
  const rd_kafka_metadata_t* answer = nullptr;
  const rd_kafka_resp_err_t status = rd_kafka_metadata(consumer_.get(), 0, topic_handle_.get(),
                                                       &answer, static_cast<int>(timeout.count()));
  const KafkaHandle<const rd_kafka_metadata_t> metadata(answer);
  rd_kafka_poll(consumer_.get(), 0);  // Runs the error callback.
  if (status != RD_KAFKA_RESP_ERR_NO_ERROR) {
    const std::scoped_lock lock(mutex_);
    throw Failure(last_problem_.empty() ? rd_kafka_err2str(status) : last_problem_);
  }
  const rd_kafka_resp_err_t topic_status =
      metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  if (topic_status == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
    throw Error(sqlstate::kUndefinedObject,
                fmt::format("topic \"{}\" does not exist at {}", topic_, brokers_));
  }
  if (topic_status != RD_KAFKA_RESP_ERR_NO_ERROR) throw Failure(rd_kafka_err2str(topic_status));
  return metadata->topics->partition_cnt;
}

KafkaHandle<rd_kafka_topic_partition_list_t> KafkaClient::ListPartitions(
    size_t first, std::span<const int64_t> offsets) const {
  KafkaHandle<rd_kafka_topic_partition_list_t> list(
      rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  auto partition = static_cast<int32_t>(first);
  for (const int64_t offset : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition++)->offset = offset;
  }
  return list;
}

std::vector<int64_t> KafkaClient::OffsetsAt(int64_t time, size_t partitions,
                                            std::chrono::milliseconds timeout) {
  std::vector<int64_t> offsets(partitions, time);
  const auto list = ListPartitions(0, offsets);
  const auto check = [this](rd_kafka_resp_err_t status) {
    if (status != RD_KAFKA_RESP_ERR_NO_ERROR) throw Failure(rd_kafka_err2str(status));
  };
  check(rd_kafka_offsets_for_times(consumer_.get(), list.get(), static_cast<int>(timeout.count())));
  for (const rd_kafka_topic_partition_t& answer : std::span(list->elems, list->cnt)) {
    check(answer.err);
    offsets[answer.partition] = answer.offset;
  }
  return offsets;
}

void KafkaClient::Assign(std::span<const int64_t> offsets) {
  const auto signal = [](rd_kafka_t*, void* self) {
    auto& client = *static_cast<KafkaClient*>(self);
    const std::scoped_lock lock(client.mutex_);
    client.has_fetched_ = true;
    client.fetched_.notify_one();
  };
  const auto list = ListPartitions(queues_.size(), offsets);
  for (const rd_kafka_topic_partition_t& added : std::span(list->elems, list->cnt)) {
    KafkaHandle<rd_kafka_queue_t> queue(
        rd_kafka_queue_get_partition(consumer_.get(), topic_.c_str(), added.partition));
    if (!queue) throw Failure(fmt::format("partition {} is not valid", added.partition));
    rd_kafka_queue_forward(queue.get(), nullptr);  // Keeps it out of the common queue.
    rd_kafka_queue_cb_event_enable(queue.get(), signal, this);
    queues_.push_back(std::move(queue));
  }
  const KafkaHandle<rd_kafka_error_t> error(
      rd_kafka_incremental_assign(consumer_.get(), list.get()));
  if (error) throw Failure(rd_kafka_error_string(error.get()));
}

void KafkaClient::Consume(size_t partition, std::deque<KafkaMessage>& messages) {
  rd_kafka_queue_t* queue = queues_[partition].get();
  std::array<rd_kafka_message_t*, 256> batch;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  // A batch can come back empty, as when it held transaction markers only.
  while (messages.empty() && rd_kafka_queue_length(queue) > 0) {
    const ssize_t count = rd_kafka_consume_batch_queue(queue, 0, batch.data(), batch.size());
    if (count < 0) throw Failure(rd_kafka_err2str(rd_kafka_last_error()));
    for (rd_kafka_message_t* message : std::span(batch).first(count))
      messages.emplace_back(message);
  }
}

void KafkaClient::Await(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  fetched_.wait_for(lock, timeout, [this] { return has_fetched_; });
  has_fetched_ = false;
}

void KafkaClient::CheckErrors() {
  const KafkaMessage error(rd_kafka_consume_queue(common_queue_.get(), 0));
  if (error) throw Failure(rd_kafka_message_errstr(error.get()));
}

int64_t KafkaClient::HighWatermark(size_t partition) const {
  int64_t low = RD_KAFKA_OFFSET_INVALID;
  int64_t high = RD_KAFKA_OFFSET_INVALID;
  rd_kafka_get_watermark_offsets(consumer_.get(), topic_.c_str(), static_cast<int32_t>(partition),
                                 &low, &high);
  return high;
}

}  // namespace weir
