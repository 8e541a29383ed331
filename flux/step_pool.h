// Runs numbered steps on several workers, and commits them in the order of their numbers.
//
// Workers take turns to be the sequencer. Each runs the step that it admitted, so input is decoded
// on the core that read it. Only a few steps may wait to commit, and admission stops while that
// many do.
#pragma once

#include <absl/functional/function_ref.h>

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>

namespace weir {

using StepNumber = uint64_t;

class Step {
 public:
  virtual ~Step() = default;

  // Runs beside other steps. If its output grows too large to hold, it calls `commit_early`, which
  // waits for all earlier steps and then calls Commit.
  virtual void Run(size_t worker, absl::FunctionRef<void()> commit_early) = 0;
  // Delivers the output so far. No two commits overlap.
  virtual void Commit() = 0;
};

class Sequencer {
 public:
  virtual ~Sequencer() = default;

  // Called by one worker at a time. Null if nothing arrived within a short wait. To change what
  // steps read, it first calls `drain`, which waits until every earlier step has committed.
  virtual std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) = 0;
  virtual bool ended() const = 0;
};

class StepPool {
 public:
  explicit StepPool(size_t workers) : workers_(workers) {}

  // Returns once the sequencer has ended and all steps have committed. The caller is worker 0. If
  // the sequencer or a step throws, the steps before it still commit, and then Run throws that.
  void Run(Sequencer& sequencer);

  // Calls `change` between two steps, with none in flight. Any thread but a worker may, at any
  // time.
  void BetweenSteps(absl::FunctionRef<void()> change);

 private:
  using Lock = std::unique_lock<std::mutex>;

  void Work(Sequencer& sequencer, size_t worker);
  std::unique_ptr<Step> Admit(Sequencer& sequencer, Lock& lock);
  void CommitEarly(StepNumber number, Step& step);
  void CommitFinished(Lock& lock);
  void AwaitCommitsBefore(StepNumber number, Lock& lock);
  // Calls `work` without the lock. If it throws, no step from `number` on will commit.
  void Attempt(StepNumber number, Lock& lock, absl::FunctionRef<void()> work);

  const size_t workers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool admitting_ = false;  // Held by the sequencer, or by BetweenSteps.
  size_t changes_waiting_ = 0;
  bool committing_ = false;
  bool ended_ = false;
  StepNumber next_to_admit_ = 0;
  StepNumber next_to_commit_ = 0;
  std::map<StepNumber, std::unique_ptr<Step>> finished_;
  std::exception_ptr failure_;
  StepNumber failed_step_ = 0;
};

}  // namespace weir
