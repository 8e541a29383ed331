// Runs numbered steps on several workers, and commits them in the order of their numbers.
//
// Workers take turns to be the sequencer. Each begins the step that it admitted, so input is
// decoded on the core that read it. Steps overlap, but each shard sees them in order. Only a few
// may be in flight, and admission stops while that many are.
#pragma once

#include <absl/functional/function_ref.h>

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>

namespace weir {

using StepNumber = uint64_t;

// Fixed, so that no result depends on the number of threads.
inline constexpr uint32_t kShards = 16;

// Its members are called in the order given here. Calls that overlap in time have different seats,
// so a seat can name a thread's scratch memory.
class Step {
 public:
  // If a step's output grows too large to hold, it calls this, which waits for all earlier steps
  // and then calls Commit.
  using CommitEarly = absl::FunctionRef<void()>;

  virtual ~Step() = default;

  // The same for all steps that are in flight together.
  virtual uint32_t stages() const = 0;

  // Runs beside other steps.
  virtual void Begin(size_t seat, CommitEarly commit_early) = 0;
  // Runs after that of the step before.
  virtual void Sequence() = 0;
  // Runs after all shards of the stage before, and after the same shard and stage of the step
  // before.
  virtual void RunShard(uint32_t stage, uint32_t shard, size_t seat) = 0;
  // Runs beside other steps.
  virtual void Finish(size_t seat, CommitEarly commit_early) = 0;
  // Delivers the output so far. No two commits overlap.
  virtual void Commit() = 0;

  // All of the above, at seat 0, while no other step is in flight.
  void RunAlone();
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

  // A worker that has to wait in the middle of a call helps the oldest step from a second seat.
  size_t seats() const { return 2 * workers_; }

  // Returns once the sequencer has ended and all steps have committed. The caller is worker 0. If
  // the sequencer or a step throws, the steps before it still commit, and then Run throws that.
  void Run(Sequencer& sequencer);

  // Calls `change` between two steps, with none in flight. Any thread but a worker may, at any
  // time.
  void BetweenSteps(absl::FunctionRef<void()> change);

 private:
  using Lock = std::unique_lock<std::mutex>;
  using ShardMask = uint32_t;

  // A step that has been admitted and has yet to commit.
  struct Flight {
    // Its phase has one task, or one for each shard.
    void Enter(uint32_t next_phase);
    bool at_shards() const { return phase >= kFirstStage && phase < finish_phase; }

    static constexpr uint32_t kBegin = 0;
    static constexpr uint32_t kSequence = 1;
    static constexpr uint32_t kFirstStage = 2;

    StepNumber number = 0;
    std::unique_ptr<Step> step;
    uint32_t finish_phase = 0;  // Commit follows it.
    uint32_t phase = kBegin;
    ShardMask unclaimed = 0;
    ShardMask unfinished = 1;
  };
  struct Task {
    Flight* flight;
    uint32_t shard;
  };

  void Work(Sequencer& sequencer, size_t worker);
  bool MayAdmit() const;
  void Admit(Sequencer& sequencer, size_t worker, Lock& lock);
  // A task of one of the oldest `flights` that is ready, and is for no shard or one of `shards`.
  std::optional<Task> Claim(size_t flights, ShardMask shards);
  void Perform(Task task, size_t seat, Lock& lock);
  void Call(const Flight& flight, uint32_t phase, uint32_t shard, size_t seat);
  void HelpUntilOldest(StepNumber number, size_t seat, Lock& lock);
  // Calls `work` without the lock. If it throws, no step from `number` on will commit.
  void Attempt(StepNumber number, Lock& lock, absl::FunctionRef<void()> work);
  bool Failed(StepNumber number) const { return failure_ && number >= failed_step_; }

  const size_t workers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool admitting_ = false;  // Held by the sequencer, or by BetweenSteps.
  size_t changes_waiting_ = 0;
  bool ended_ = false;
  StepNumber next_to_admit_ = 0;
  std::deque<Flight> flights_;
  std::exception_ptr failure_;
  StepNumber failed_step_ = 0;
};

}  // namespace weir
