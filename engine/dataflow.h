// The part of the engine that is a state machine: the catalog, the watermarks and the shards. Given
// the same changes to the catalog and the same arrivals, it gives the same results.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "egress/printer.h"
#include "engine/early_results.h"
#include "engine/pass.h"
#include "engine/report.h"
#include "engine/settings.h"
#include "engine/step_sizer.h"
#include "engine/time/arrival.h"
#include "engine/time/watermarks.h"
#include "flux/shard_set.h"
#include "flux/step_pool.h"
#include "queries/shared/catalog.h"

namespace weir {

// Unless it says otherwise, a member is for between steps.
class Dataflow : private CatalogHost {
 public:
  // Brings the index of a stream up to date, from its recent rows.
  using MaintainStream = std::function<void(Stream&)>;

  Dataflow(const Settings& settings, size_t seats, MaintainStream maintain_stream);
  ~Dataflow() override;

  // With no printer, results are computed and counted only. Those that statements give wait for the
  // first call.
  void SetPrinter(Printer* printer);
  const std::optional<EarlyResults>& early_results() const { return early_results_; }

  // If the last step had a backlog, the arrival that brings every result up to date. Its step must
  // come before a change to the catalog or a snapshot.
  std::optional<Arrival> Lull() const {
    return behind_ ? std::optional(Arrival{.clock = clock_}) : std::nullopt;
  }
  // Ends a series of changes to the catalog.
  void Settle();
  // Commits the edit that a statement has made of a table, in a step if anything reads its changes.
  void Publish(Stream& table, int64_t clock);
  void Maintain(Stream& stream) { maintain_stream_(stream); }
  void AddToReport(const Report& report);
  void ReportFailure(std::string_view query, std::string description);
  // Null unless the printer holds the rows of changing results.
  const CurrentResults* held() const { return held_; }

  // These two are for the sequencer. Upkeep is for between steps, and must come before a step that
  // needs it.
  bool NeedsUpkeep(const Arrival& arrival);
  std::unique_ptr<Step> MakeStep(Arrival arrival);
  void Upkeep(const Arrival& arrival);

  // Any thread may ask, at any time. The report is as of the last commit.
  Report report() const;
  size_t state_bytes() const;  // With the tables, and the rows that the printer holds.
  size_t table_bytes() const { return table_bytes_; }

  // The time of every stream, the clock, and which tables have ever had a row.
  std::string SaveTime() const;
  void LoadTime(std::string_view saved);
  void LoadReport(Report report);

  Catalog& catalog() { return catalog_; }
  const Catalog& catalog() const { return catalog_; }
  const Watermarks& watermarks() const { return watermarks_; }
  ShardSet& shards() { return shards_; }
  const ShardSet& shards() const { return shards_; }

 private:
  class DataflowStep;
  struct StepMemory;

  void OnAdded(Stream& stream) override;
  void OnDropping(const Stream& stream) override { watermarks_.DropStream(stream.definition); }
  int64_t NewestTime(const StreamDefinition* stream) const override;
  void Run(std::span<const Replay> replays) override;
  void MeasureTables();

  const Settings& settings_;
  MaintainStream maintain_stream_;
  Catalog catalog_;
  ShardSet shards_;  // After the catalog, whose operators its SteMs read.
  Watermarks watermarks_;
  StepSizer sizer_;
  int64_t clock_ = kBeginningOfTime;
  bool catalog_changed_ = false;  // Since the last upkeep.
  bool clocks_changed_ = false;   // Since the last step.
  bool loading_table_ = false;    // In the last step that was made.
  bool behind_ = false;
  std::atomic<size_t> state_bytes_ = 0;
  std::atomic<size_t> table_bytes_ = 0;
  std::deque<Seat> seats_;
  Printer* printer_ = nullptr;
  std::optional<EarlyResults> early_results_{std::in_place};
  std::atomic<CurrentResults*> held_ = nullptr;

  mutable std::mutex mutex_;  // For what follows.
  Report report_;
  absl::flat_hash_set<const Stream*> stale_;
  std::vector<std::unique_ptr<StepMemory>> spare_memory_;
};

}  // namespace weir
