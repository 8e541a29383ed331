#include "flux/step_pool.h"

#include <absl/cleanup/cleanup.h>

#include <thread>
#include <utility>
#include <vector>

namespace weir {
namespace {

constexpr size_t kStepsInFlightPerWorker = 4;

}  // namespace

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
  changed_.wait(lock, [this] { return !admitting_; });
  --changes_waiting_;
  admitting_ = true;
  AwaitCommitsBefore(next_to_admit_, lock);
  lock.unlock();

  const absl::Cleanup resume = [&] {
    lock.lock();
    admitting_ = false;
    changed_.notify_all();
  };
  change();
}

void StepPool::Work(Sequencer& sequencer, size_t worker) {
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] {
      const bool has_room = next_to_admit_ - next_to_commit_ < workers_ * kStepsInFlightPerWorker;
      return ended_ || (!admitting_ && changes_waiting_ == 0 && has_room);
    });
    if (ended_) return;
    std::unique_ptr<Step> step = Admit(sequencer, lock);
    if (!step) continue;

    const StepNumber number = next_to_admit_++;
    Attempt(number, lock, [&] { step->Run(worker, [&] { CommitEarly(number, *step); }); });
    finished_.emplace(number, std::move(step));
    CommitFinished(lock);
  }
}

std::unique_ptr<Step> StepPool::Admit(Sequencer& sequencer, Lock& lock) {
  admitting_ = true;
  std::unique_ptr<Step> step;
  bool ended = false;
  Attempt(next_to_admit_, lock, [&] {
    step = sequencer.Admit([this] {
      Lock drain_lock(mutex_);
      AwaitCommitsBefore(next_to_admit_, drain_lock);
    });
    ended = sequencer.ended();
  });
  ended_ |= ended;
  admitting_ = false;
  changed_.notify_all();
  return step;
}

// Nobody else can commit while the oldest step is still running, so this needs no flag.
void StepPool::CommitEarly(StepNumber number, Step& step) {
  Lock lock(mutex_);
  AwaitCommitsBefore(number, lock);
  if (failure_ && number >= failed_step_) std::rethrow_exception(failure_);
  lock.unlock();
  step.Commit();
}

// Whoever finishes the oldest step commits it, and any after it that are waiting.
void StepPool::CommitFinished(Lock& lock) {
  if (committing_) return;
  committing_ = true;
  while (auto oldest = finished_.extract(next_to_commit_)) {
    if (!failure_ || oldest.key() < failed_step_)
      Attempt(oldest.key(), lock, [&] { oldest.mapped()->Commit(); });
    ++next_to_commit_;
    changed_.notify_all();
  }
  committing_ = false;
}

void StepPool::AwaitCommitsBefore(StepNumber number, Lock& lock) {
  changed_.wait(lock, [&] { return next_to_commit_ == number; });
}

void StepPool::Attempt(StepNumber number, Lock& lock, absl::FunctionRef<void()> work) {
  lock.unlock();
  try {
    work();
    lock.lock();
  } catch (...) {
    lock.lock();
    if (!failure_ || number < failed_step_) {
      failure_ = std::current_exception();
      failed_step_ = number;
    }
    ended_ = true;
    changed_.notify_all();
  }
}

}  // namespace weir
