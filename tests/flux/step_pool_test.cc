#include "flux/step_pool.h"

#include <gmock/gmock.h>

#include <atomic>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace weir {
namespace {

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
  std::vector<int> committed;
  std::atomic<int> running = 0;

 private:
  class Numbered : public Step {
   public:
    Numbered(Counter& counter, int number) : counter_(counter), number_(number) {}

    void Run(size_t /*worker*/, absl::FunctionRef<void()> commit_early) override {
      ++counter_.running;
      for (int i = 0; i < number_ * 7 % 5; ++i) std::this_thread::yield();
      counter_.on_run(number_, commit_early);
      --counter_.running;
    }
    void Commit() override { counter_.committed.push_back(number_); }

   private:
    Counter& counter_;
    int number_;
  };

  int steps_;
  int next_ = 0;
};

std::vector<int> NumbersBelow(int limit) {
  std::vector<int> numbers(limit);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

TEST(StepPoolTest, CommitsInOrder) {
  Counter counter(500);
  StepPool(4).Run(counter);
  EXPECT_EQ(counter.committed, NumbersBelow(500));
}

TEST(StepPoolTest, EarlyCommitsKeepTheOrder) {
  Counter counter(200);
  counter.on_run = [](int, auto commit_early) { commit_early(); };
  StepPool(4).Run(counter);
  EXPECT_EQ(counter.committed.size(), 400);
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
  for (const auto hook : {&Counter::on_admit, &Counter::on_run}) {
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
