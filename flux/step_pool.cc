#include "flux/step_pool.h"

#include <absl/cleanup/cleanup.h>

#include <bit>
#include <thread>
#include <utility>
#include <vector>

namespace weir {
namespace {

constexpr size_t kStepsInFlightPerWorker = 4;
constexpr uint32_t kAllShards = (uint64_t{1} << kShards) - 1;

}  // namespace

void Step::RunAlone() {
  const auto commit = [this] { Commit(); };
  Begin(0, commit);
  Sequence();
  for (uint32_t stage = 0; stage < stages(); ++stage) {
    for (uint32_t shard = 0; shard < kShards; ++shard) RunShard(stage, shard, 0);
  }
  Finish(0, commit);
  Commit();
}

void StepPool::Flight::Enter(uint32_t next_phase) {
  phase = next_phase;
  unclaimed = unfinished = at_shards() ? kAllShards : 1;
}

void StepPool::Run(Sequencer& sequencer) {
  ended_ = false;
  {
    std::vector<std::jthread> threads;
    for (size_t worker = 1; worker < workers_; ++worker) {
      threads.emplace_back([this, &sequencer, worker] { Work(sequencer, worker); });
    }
    Work(sequencer, 0);
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void StepPool::BetweenSteps(absl::FunctionRef<void()> change) {
  Lock lock(mutex_);
  ++changes_waiting_;
  changed_.wait(lock, [this] { return !admitting_ && flights_.empty(); });
  --changes_waiting_;
  admitting_ = true;
  lock.unlock();

  const absl::Cleanup resume = [&] {
    lock.lock();
    admitting_ = false;
    changed_.notify_all();
  };
  change();
}

// A worker keeps to its own shards while it has other work, so their state stays in its cache.
void StepPool::Work(Sequencer& sequencer, size_t worker) {
  ShardMask own = 0;
  for (size_t shard = worker; shard < kShards; shard += workers_) own |= ShardMask{1} << shard;

  Lock lock(mutex_);
  while (!ended_ || !flights_.empty() || admitting_) {
    std::optional<Task> task = Claim(flights_.size(), own);
    if (!task && MayAdmit()) {
      Admit(sequencer, worker, lock);
      continue;
    }
    if (!task) task = Claim(flights_.size(), kAllShards);
    if (task) {
      Perform(*task, worker, lock);
    } else {
      changed_.wait(lock);
    }
  }
}

bool StepPool::MayAdmit() const {
  return !ended_ && !admitting_ && changes_waiting_ == 0 &&
         flights_.size() < workers_ * kStepsInFlightPerWorker;
}

void StepPool::Admit(Sequencer& sequencer, size_t worker, Lock& lock) {
  admitting_ = true;
  const StepNumber number = next_to_admit_;
  std::unique_ptr<Step> step;
  bool ended = false;
  Attempt(number, lock, [&] {
    step = sequencer.Admit([&] {
      Lock drain_lock(mutex_);
      HelpUntilOldest(number, worker, drain_lock);
    });
    ended = sequencer.ended();
  });
  ended_ |= ended;
  admitting_ = false;
  changed_.notify_all();
  if (!step) return;

  const uint32_t finish_phase = Flight::kFirstStage + step->stages();
  flights_.push_back({next_to_admit_++, std::move(step), finish_phase});
  Perform({&flights_.back(), 0}, worker, lock);
}

std::optional<StepPool::Task> StepPool::Claim(size_t flights, ShardMask shards) {
  for (size_t i = 0; i < flights; ++i) {
    Flight& flight = flights_[i];
    ShardMask ready = flight.unclaimed & (flight.at_shards() ? shards : kAllShards);
    if (i > 0 && flight.phase != flight.finish_phase) {
      const Flight& earlier = flights_[i - 1];
      if (earlier.phase < flight.phase) ready = 0;
      if (earlier.phase == flight.phase) ready &= ~earlier.unfinished;
    }
    if (ready == 0) continue;
    const uint32_t shard = std::countr_zero(ready);
    flight.unclaimed &= ~(ShardMask{1} << shard);
    return Task{&flight, shard};
  }
  return std::nullopt;
}

void StepPool::Perform(Task task, size_t seat, Lock& lock) {
  Flight& flight = *task.flight;
  const uint32_t phase = flight.phase;
  const bool last = phase > flight.finish_phase;
  if (!Failed(flight.number)) {
    Attempt(flight.number, lock, [&] {
      Call(flight, phase, task.shard, seat);
      if (last) flight.step.reset();
    });
  }
  flight.unfinished &= ~(ShardMask{1} << task.shard);
  if (last) {
    flights_.pop_front();
  } else if (flight.unfinished == 0) {
    flight.Enter(phase + 1);
  }
  changed_.notify_all();
}

void StepPool::Call(const Flight& flight, uint32_t phase, uint32_t shard, size_t seat) {
  Step& step = *flight.step;
  // Nobody else can commit while the oldest step is still running.
  const auto commit_early = [&] {
    Lock lock(mutex_);
    HelpUntilOldest(flight.number, seat, lock);
    if (Failed(flight.number)) std::rethrow_exception(failure_);
    lock.unlock();
    step.Commit();
  };
  if (phase == Flight::kBegin) {
    step.Begin(seat, commit_early);
  } else if (phase == Flight::kSequence) {
    step.Sequence();
  } else if (phase < flight.finish_phase) {
    step.RunShard(phase - Flight::kFirstStage, shard, seat);
  } else if (phase == flight.finish_phase) {
    step.Finish(seat, commit_early);
  } else {
    step.Commit();
  }
}

// The oldest step waits for nothing, so helping never nests, and some worker can always go on.
void StepPool::HelpUntilOldest(StepNumber number, size_t seat, Lock& lock) {
  while (!flights_.empty() && flights_.front().number != number) {
    if (const std::optional<Task> task = Claim(1, kAllShards)) {
      Perform(*task, workers_ + seat, lock);
    } else {
      changed_.wait(lock);
    }
  }
}

void StepPool::Attempt(StepNumber number, Lock& lock, absl::FunctionRef<void()> work) {
  lock.unlock();
  try {
    work();
    lock.lock();
  } catch (...) {
    lock.lock();
    if (!Failed(number)) {
      failure_ = std::current_exception();
      failed_step_ = number;
    }
    ended_ = true;
  }
}

}  // namespace weir
