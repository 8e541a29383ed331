// One step: a chunk's way from the decoder, through the eddy and the shards, to the printer.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/dataflow.h"

namespace weir {

// What a step needs besides its input. One step after another uses it.
struct Dataflow::StepMemory {
  // That of Begin, and then those of each stage's shards.
  std::deque<TaskOutput> tasks;
  RowTimes times;
  std::vector<RecordId> records;  // Of each row.
  std::string encoded;
};

class Dataflow::DataflowStep : public Step {
 public:
  // A statement gives the replays, or the table that it has `edited`.
  DataflowStep(Dataflow& flow, Arrival arrival, std::span<const Replay> replays = {},
               const Stream* edited = nullptr);
  ~DataflowStep() override;

  uint32_t stages() const override { return stages_; }
  void Begin(size_t seat, CommitEarly commit_early) override;
  void Sequence() override;
  void RunShard(uint32_t stage, uint32_t shard, size_t seat) override;
  void Finish(size_t seat, CommitEarly commit_early) override;
  void Commit() override;

 private:
  class ChunkReader;

  bool is_of_statement() const { return !replays_.empty() || edited_ != nullptr; }
  void CommitEdit(const Stream& table, Seat& seat);
  void SendOpeningRows(Seat& seat);
  void SendReplays(Seat& seat);
  void RecordLate(std::span<const LateRow> late);
  void ReadClocks(std::span<const StreamDefinition* const> moved);
  void Encode(const ResultBatch& results, Seat& seat, CommitEarly commit_early);
  std::string Example(RecordId record, std::string_view problem) const;
  const OperatorNode& NodeOf(StationId station) const { return *graph_.nodes()[station]; }

  Dataflow& flow_;
  const Graph& graph_;
  Arrival arrival_;
  std::span<const Replay> replays_;
  const Stream* edited_;
  const Stream* stream_ = nullptr;  // Of the chunk.
  uint32_t stages_;
  Graph::Openings openings_;
  bool reads_all_clocks_;
  // How many more cases of each kind are worth putting into words.
  size_t reject_examples_wanted_;
  size_t error_examples_wanted_;
  size_t late_examples_wanted_;

  std::unique_ptr<StepMemory> memory_;
  Moment moment_;
  Report report_;  // Since the last commit.
};

}  // namespace weir
