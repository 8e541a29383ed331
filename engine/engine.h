// The whole of Weir, for a program to embed: execute statements, and run steps until the input
// ends.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "egress/printer.h"
#include "engine/answer.h"
#include "engine/feeds.h"
#include "engine/report.h"
#include "engine/settings.h"
#include "engine/sources.h"
#include "engine/statements.h"
#include "engine/worker.h"
#include "flux/step_pool.h"
#include "queries/script.h"

namespace weir {

// Every member may be called from any thread, also while Run goes on.
class Engine : private Sequencer {
 public:
  explicit Engine(Settings settings);

  // Executes the script between two steps, so that no row sees only a part of it, and calls
  // `after_each` with what each statement gave. Throws the Error of the first statement that fails;
  // those before it stand.
  void Execute(Script& script, absl::FunctionRef<void(std::optional<Answer>)> after_each);

  // Call this once the scripts have run. Returns what the user should know, and throws if an input
  // cannot be read or has no stream.
  std::vector<std::string> OpenInputs();
  // The columns that the queries now give.
  ResultColumns Columns();

  // Reads the sources until they have all ended, or until Stop. Each query's results reach
  // `printer`, which may be null, in the order of each partition's input. One call at a time.
  void Run(Printer* printer);
  // Lets the steps that have begun finish, and begins no more. Safe in a signal handler.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

  struct Status {
    Report report;
    size_t queries = 0;
    std::optional<double> progress;  // From 0 to 1.
    // New queries are indexed once there are rows to plan from, so Run does this part of
    // registration.
    double indexing_cpu_seconds = 0;
    double indexing_wall_seconds = 0;
  };
  // As of the last commit.
  Status status() const;

 private:
  class ChunkStep;

  std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) override;
  bool ended() const override { return stopped_ || feeds_.ended(); }
  void Maintain(Stream& stream);
  void Commit(StepOutput& output);

  const Settings settings_;
  Catalog catalog_;
  Watermarks watermarks_;
  Feeds feeds_;
  Sources sources_;
  Statements statements_;
  StepPool pool_;
  std::deque<Worker> workers_;
  Printer* printer_ = nullptr;
  std::atomic<bool> stopped_ = false;

  mutable std::mutex status_mutex_;
  Status status_;
  std::vector<std::string> spare_buffers_;
};

}  // namespace weir
