#include "flux/step_pool.h"

#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace weir {
namespace {

constexpr uint32_t kStages = 2;

// Admits numbered steps that yield for differing times, and records their commits.
class Counter : public Sequencer {
 public:
  explicit Counter(int steps) : steps_(steps) {}

  std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) override {
    on_admit(next_, drain);
    return std::make_unique<Numbered>(*this, next_++);
  }
  bool ended() const override { return next_ == steps_; }

  std::function<void(int, absl::FunctionRef<void()>)> on_admit = [](int, auto) {};
  std::function<void(int, absl::FunctionRef<void()>)> on_run = [](int, auto) {};
  std::function<void(int, absl::FunctionRef<void()>)> on_finish = [](int, auto) {};
  std::vector<int> sequenced;
  std::array<std::vector<int>, size_t{kStages} * kShards> seen_by_shard;
  std::array<std::atomic<bool>, 8> seat_taken{};
  std::vector<int> committed;
  std::atomic<int> running = 0;

 private:
  class Numbered : public Step {
   public:
    Numbered(Counter& counter, int number) : counter_(counter), number_(number) {}

    uint32_t stages() const override { return kStages; }
    void Sequence() override { counter_.sequenced.push_back(number_); }
    void RunShard(uint32_t stage, uint32_t shard, size_t seat) override {
      EXPECT_FALSE(counter_.seat_taken[seat].exchange(true));
      EXPECT_EQ(shards_done_ / kShards, stage);
      if ((number_ + shard) % 7 == 0) std::this_thread::yield();
      counter_.seen_by_shard[(stage * kShards) + shard].push_back(number_);
      ++shards_done_;
      counter_.seat_taken[seat] = false;
    }
    void Finish(size_t /*seat*/, CommitEarly commit_early) override {
      EXPECT_EQ(shards_done_, kStages * kShards);
      counter_.on_finish(number_, commit_early);
    }
    void Begin(size_t seat, CommitEarly commit_early) override {
      EXPECT_FALSE(counter_.seat_taken[seat].exchange(true));
      const absl::Cleanup leave = [&] { counter_.seat_taken[seat] = false; };
      ++counter_.running;
      for (int i = 0; i < number_ * 7 % 5; ++i) std::this_thread::yield();
      counter_.on_run(number_, commit_early);
      --counter_.running;
    }
    void Commit() override { counter_.committed.push_back(number_); }

   private:
    Counter& counter_;
    int number_;
    std::atomic<uint32_t> shards_done_ = 0;
  };

  int steps_;
  int next_ = 0;
};

std::vector<int> NumbersBelow(int limit) {
  std::vector<int> numbers(limit);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(StepPoolTest, SequencesRunsEachShardAndCommitsInOrder) {
  Counter counter(500);
  StepPool(4).Run(counter);
  EXPECT_EQ(counter.sequenced, NumbersBelow(500));
  EXPECT_THAT(counter.seen_by_shard, ::testing::Each(NumbersBelow(500)));
  EXPECT_EQ(counter.committed, NumbersBelow(500));
}

TEST(StepPoolTest, EarlyCommitsKeepTheOrder) {
  Counter counter(200);
  counter.on_run = counter.on_finish = [](int, auto commit_early) { commit_early(); };
  StepPool(4).Run(counter);
  EXPECT_EQ(counter.committed.size(), 600);
  EXPECT_TRUE(std::ranges::is_sorted(counter.committed));
}

TEST(StepPoolTest, DrainWaitsForEveryEarlierStep) {
  Counter counter(200);
  counter.on_admit = [&](int number, auto drain) {
    if (number % 10 != 0) return;
    drain();
    EXPECT_EQ(counter.committed, NumbersBelow(number));
  };
  StepPool(4).Run(counter);
}

TEST(StepPoolTest, ChangesHappenWithNoStepInFlight) {
  Counter counter(2000);
  StepPool pool(3);
  const std::jthread changer([&] {
    for (int i = 0; i < 200; ++i) pool.BetweenSteps([&] { EXPECT_EQ(counter.running, 0); });
  });
  pool.Run(counter);
  EXPECT_EQ(counter.committed, NumbersBelow(2000));
}

TEST(StepPoolTest, FailureCommitsExactlyTheStepsBeforeIt) {
  for (const auto hook : {&Counter::on_admit, &Counter::on_run, &Counter::on_finish}) {
    Counter counter(200);
    counter.*hook = [](int number, auto) {
      if (number == 57) throw std::runtime_error("broken");
    };
    EXPECT_THROW(StepPool(4).Run(counter), std::runtime_error);
    EXPECT_EQ(counter.committed, NumbersBelow(57));
  }
}

}  // namespace
}  // namespace weir
