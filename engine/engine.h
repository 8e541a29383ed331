// The whole of Weir, for a program to embed: execute statements, and run steps until the input
// ends.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "egress/printer.h"
#include "engine/answer.h"
#include "engine/dataflow.h"
#include "engine/feeds.h"
#include "engine/journal.h"
#include "engine/report.h"
#include "engine/settings.h"
#include "engine/sources.h"
#include "engine/statements.h"
#include "flux/step_pool.h"
#include "queries/script.h"

namespace weir {

// Every member may be called from any thread, also while Run goes on. Of Run, Finish and Replay,
// only one call goes on at a time.
class Engine {
 public:
  explicit Engine(Settings settings);

  // Executes the script between two steps, so that no row sees only a part of it, and calls
  // `after_each` with what each statement gave. Rows that it adds to a result or takes back go to
  // the latest printer, or wait for the first. Throws the Error of the first statement that fails;
  // those before it stand.
  void Execute(Script& script, absl::FunctionRef<void(std::optional<Answer>)> after_each);

  // Call this once the scripts have run. Returns what the user should know, and throws if an input
  // cannot be read or has no stream.
  std::vector<std::string> OpenInputs();
  // The columns that the queries now give.
  ResultColumns Columns();
  // Queries fail as needed to keep their state within this, the largest first. Tables count
  // too, and it is an error if they alone do not fit.
  void SetMemoryBudget(size_t bytes) { memory_budget_ = bytes; }

  void SetPrinter(Printer* printer);
  // Reads the sources until they have all ended, or until Stop. Each query's results reach
  // `printer`, which may be null, in the order of each partition's input.
  void Run(Printer* printer);
  // Closes every window. The streams that exist take no more rows.
  void Finish();
  // Lets the steps that have begun finish, and begins no more. Safe in a signal handler.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

  // All state, between two steps.
  std::string Snapshot();
  // Makes a new engine what another was when it took `snapshot`, but with no sources. `changes` are
  // all that its journal had by then. Throws if they do not fit together.
  void Restore(std::span<const CatalogChange> changes, std::string_view snapshot, Printer* printer);
  // These do again what a journal recorded after the snapshot, and give exactly the same results.
  void Replay(std::span<const Arrival> arrivals);
  void Replay(const CatalogChange& change);
  void Replay(const TableChange& change);

  struct Status {
    Report report;
    size_t queries = 0;
    size_t state_bytes = 0;
    std::optional<double> progress;  // From 0 to 1.
    std::vector<Holder> holders;     // Of the watermarks that queries wait for.
    // New queries are indexed once there are rows to plan from, so Run does this part of
    // registration.
    double indexing_cpu_seconds = 0;
    double indexing_wall_seconds = 0;
  };
  // As of the last commit.
  Status status() const;

 private:
  class FeedSequencer;
  class ListSequencer;
  class ClosingSequencer;

  std::unique_ptr<Step> Admit(Arrival arrival, absl::FunctionRef<void()> drain);
  void CatchUp();  // Between steps.
  // Between steps. `make` adds what it does to the change, which is null if nobody records it.
  void ChangeCatalog(absl::FunctionRef<void(CatalogChange*)> make);
  void Redo(const CatalogChange& change);
  void Settle();
  bool IsOverBudget() const;
  void RequireRoomForTables() const;
  void FailLargestQueries();
  void Maintain(Stream& stream);

  const Settings settings_;
  StepPool pool_;
  Dataflow flow_;
  Feeds feeds_;
  Sources sources_;
  TableWriter table_writer_;
  Statements statements_;
  std::atomic<bool> stopped_ = false;
  std::atomic<size_t> memory_budget_;

  mutable std::mutex status_mutex_;
  Status status_;  // But for what the dataflow knows.
  std::set<std::string, std::less<>> awaited_streams_;
};

}  // namespace weir
