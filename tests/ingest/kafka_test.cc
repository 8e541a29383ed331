// What takes an administrator or a transactional producer. test_kafka.py has the rest.
#include <librdkafka/rdkafka.h>

#include <array>
#include <cstdlib>
#include <random>
#include <thread>

#include "ingest/connectors/kafka/client.h"
#include "tests/ingest/reading.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr int kTimeoutMillis = 30'000;

class Kafka : public testing::Test {
 protected:
  void SetUp() override {
    const char* brokers = std::getenv("WEIR_TEST_BROKERS");
    if (brokers == nullptr) GTEST_SKIP() << "WEIR_TEST_BROKERS is not set";
    brokers_ = brokers;
    rd_kafka_conf_t* conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", brokers, problem_.data(), problem_.size());
    rd_kafka_conf_set(conf, "transactional.id", topic_.c_str(), problem_.data(), problem_.size());
    producer_.reset(rd_kafka_new(RD_KAFKA_PRODUCER, conf, problem_.data(), problem_.size()));
    ASSERT_EQ(rd_kafka_init_transactions(producer_.get(), kTimeoutMillis), nullptr);
  }

  void Write(int32_t partition, std::string value, bool commits = true) {
    Begin(partition, std::move(value));
    Finish(commits);
  }

  void Begin(int32_t partition, std::string value) {
    ASSERT_EQ(rd_kafka_begin_transaction(producer_.get()), nullptr);
    const KafkaHandle<rd_kafka_topic_t> topic(
        rd_kafka_topic_new(producer_.get(), topic_.c_str(), nullptr));
    ASSERT_EQ(rd_kafka_produce(topic.get(), partition, RD_KAFKA_MSG_F_COPY, value.data(),
                               value.size(), nullptr, 0, nullptr),
              0);
    rd_kafka_flush(producer_.get(), kTimeoutMillis);
  }

  void Finish(bool commits) {
    const auto finish = commits ? rd_kafka_commit_transaction : rd_kafka_abort_transaction;
    ASSERT_EQ(finish(producer_.get(), kTimeoutMillis), nullptr);
  }

  // Returns the number of partitions, once the producer knows of it.
  size_t AddPartition() {
    const size_t count = CountPartitions() + 1;
    rd_kafka_NewPartitions_t* request =
        rd_kafka_NewPartitions_new(topic_.c_str(), count, problem_.data(), problem_.size());
    const KafkaHandle<rd_kafka_queue_t> answers(rd_kafka_queue_new(producer_.get()));
    rd_kafka_CreatePartitions(producer_.get(), &request, 1, nullptr, answers.get());
    rd_kafka_event_destroy(rd_kafka_queue_poll(answers.get(), kTimeoutMillis));
    rd_kafka_NewPartitions_destroy(request);
    Await([&] { return CountPartitions() == count; });
    return count;
  }

  void DeleteAllRecords() {
    const KafkaHandle<rd_kafka_topic_partition_list_t> ends(rd_kafka_topic_partition_list_new(1));
    rd_kafka_topic_partition_list_add(ends.get(), topic_.c_str(), 0)->offset = RD_KAFKA_OFFSET_END;
    rd_kafka_DeleteRecords_t* request = rd_kafka_DeleteRecords_new(ends.get());
    const KafkaHandle<rd_kafka_queue_t> answers(rd_kafka_queue_new(producer_.get()));
    rd_kafka_DeleteRecords(producer_.get(), &request, 1, nullptr, answers.get());
    rd_kafka_event_destroy(rd_kafka_queue_poll(answers.get(), kTimeoutMillis));
    rd_kafka_DeleteRecords_destroy(request);
  }

  size_t CountPartitions() {
    const KafkaHandle<rd_kafka_topic_t> topic(
        rd_kafka_topic_new(producer_.get(), topic_.c_str(), nullptr));
    const rd_kafka_metadata_t* answer = nullptr;
    rd_kafka_metadata(producer_.get(), 0, topic.get(), &answer, kTimeoutMillis);
    return KafkaHandle<const rd_kafka_metadata_t>(answer)->topics->partition_cnt;
  }

  std::unique_ptr<Source> Open(const Settings& settings) {
    Options options;
    options.Set({"connector", "kafka"});
    options.Set({"brokers", brokers_});
    options.Set({"topic", topic_});
    options.Set({"format", "csv"});
    for (const auto& [key, value] : settings) options.Set({key, value});
    return OpenSource({{"word", TypeId::kText}}, options);
  }

  template <typename Condition>
  static void Await(Condition holds) {
    for (int tries = 0; tries < 3000 && !holds(); ++tries) std::this_thread::sleep_for(10ms);
  }

  // Waits, since a commit returns a moment before its marker is written.
  Lines ReadRows(Source& source, size_t count) {
    Outcome outcome;
    Await([&] {
      outcome.Drain(source);
      return outcome.rows.size() >= count;
    });
    return outcome.rows;
  }

 private:
  std::string brokers_;
  std::string topic_ = "weir-test-" + std::to_string(std::random_device()());
  std::array<char, 256> problem_{};
  KafkaHandle<rd_kafka_t> producer_;
};

TEST_F(Kafka, SkipsAbortedRecordsAndEndsPastTheMarkers) {
  Write(0, "a");
  Write(0, "b", false);
  Write(0, "c");
  EXPECT_THAT(ReadRows(*Open({}), 2), ElementsAre("a", "c"));
  Outcome outcome;
  outcome.Drain(*Open({{"stop", "latest"}}));
  EXPECT_THAT(outcome.rows, ElementsAre("a", "c"));
}

TEST_F(Kafka, APartitionIsEmptyPastItsMarkersButNotWithinATransaction) {
  Write(0, "a");
  Write(0, "b", false);
  const std::unique_ptr<Source> source = Open({});
  const auto is_empty = [&] { return source->Measure(0).empty_ago.has_value(); };
  EXPECT_TRUE(source->Measure(0).is_behind);
  EXPECT_THAT(ReadRows(*source, 1), ElementsAre("a"));
  Await(is_empty);
  EXPECT_TRUE(is_empty());

  Begin(0, "c");
  Await([&] { return !is_empty(); });
  EXPECT_FALSE(is_empty());
  EXPECT_FALSE(source->Measure(0).is_behind);
  Finish(true);
  EXPECT_THAT(ReadRows(*source, 1), ElementsAre("c"));
  Await(is_empty);
  EXPECT_TRUE(is_empty());
}

TEST_F(Kafka, APartitionThatIsNotReadHoldsUpNoOther) {
  for (const char* word : {"a", "b", "c"}) {
    Write(0, word);
    Write(1, word);
  }
  const std::unique_ptr<Source> source =
      Open({{"kafka.queued.min.messages", "1"}, {"kafka.max.partition.fetch.bytes", "1"}});
  size_t bytes = 0;
  Await([&] {
    if (const auto chunk = source->Read(1)) bytes += chunk->size_bytes();
    return bytes == 3;
  });
  EXPECT_EQ(bytes, 3);
  EXPECT_THAT(ReadRows(*source, 3), ElementsAre("a", "b", "c"));
}

TEST_F(Kafka, ReadsANewPartitionFromItsStart) {
  Write(0, "old");
  ReadRows(*Open({}), 1);
  const std::unique_ptr<Source> source = Open({{"start", "latest"}});
  const size_t partitions = AddPartition();
  Write(static_cast<int32_t>(partitions - 1), "a\nb\nc");
  EXPECT_THAT(ReadRows(*source, 3), ElementsAre("a", "b", "c"));
  EXPECT_EQ(source->TakeChanges().opened.size(), partitions);
  EXPECT_FALSE(source->ended());
}

TEST_F(Kafka, FailsIfRecordsAreDeletedUnread) {
  for (const char* word : {"a", "b", "c", "d", "e"}) Write(0, word);
  // It fetches one batch, and then waits for that to be taken.
  const std::unique_ptr<Source> source =
      Open({{"kafka.queued.min.messages", "1"}, {"kafka.max.partition.fetch.bytes", "1"}});
  DeleteAllRecords();
  EXPECT_THAT([&] { ReadRows(*source, 5); },
              testing::ThrowsMessage<Error>(HasSubstr("partition 0 no longer has offset")));
}

TEST(KafkaOptions, NoErrorShowsASettingsValue) {
  for (const auto& [key, value] : Settings{{"kafka.plugin.library.paths", "hunter2"},
                                           {"kafka.isolation.level", "hunter2"},
                                           {"kafka.security.protocol", "hunter2"},
                                           {"kafka.sasl.password", "secret:hunter2"},
                                           {"brokers", "me:hunter2@127.0.0.1"}}) {
    Options options;
    options.Set({"connector", "kafka"});
    options.Set({"brokers", "127.0.0.1:0"});
    options.Set({"topic", "t"});
    options.Set({key, value, Place{1, 1}});
    try {
      OpenSource({{"n", TypeId::kInt64}}, options);
      ADD_FAILURE() << key;
    } catch (const Error& error) {
      EXPECT_THAT(error.what() + error.hint(), AllOf(HasSubstr(key), Not(HasSubstr("hunter2"))));
      EXPECT_FALSE(error.place()) << key;
    }
  }
}

}  // namespace
}  // namespace weir
