#include "engine/dataflow_step.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/printable.h"
#include "engine/stream_rows.h"
#include "queries/tables/table.h"

namespace weir {
namespace {

constexpr size_t kMaxBytesShown = 200;
constexpr size_t kRowsOfABacklog = 128;

size_t TaskOf(uint32_t stage, uint32_t shard) { return 1 + (stage * kShards) + shard; }

void RouteRows(Pass& pass, const Stream& table, std::span<const RowId> rows, int diff,
               std::span<const Part> path = {}) {
  Arena arena;
  const std::vector<int8_t> diffs(rows.size(), static_cast<int8_t>(diff));
  pass.RouteChanges(table, {.rows = table.table->Read(rows, arena), .diffs = diffs}, path);
}

}  // namespace

class Dataflow::DataflowStep::ChunkReader : public RecordSink, private Pass::Input {
 public:
  ChunkReader(DataflowStep& step, Seat& seat, CommitEarly commit_early)
      : step_(step),
        memory_(*step.memory_),
        seat_(seat),
        commit_early_(commit_early),
        pass_(seat, memory_.tasks.front(), step.error_examples_wanted_, this) {}

  void OnBatch(Batch& batch, std::span<const RecordId> records) override {
    step_.report_.events += batch.size;
    if (Table* table = step_.stream_->table.get()) return table->Upsert(batch);
    const size_t first_origin = memory_.records.size();
    memory_.records.insert(memory_.records.end(), records.begin(), records.end());
    memory_.times.Append(step_.stream_->definition, batch);
    pass_.RouteInput(*step_.stream_, batch, first_origin);
  }

  void OnReject(RecordId record, std::string_view reason) override {
    Tally& rejects = step_.report_.rejects;
    ++rejects.count;
    if (step_.reject_examples_wanted_ == 0) return;
    --step_.reject_examples_wanted_;
    rejects.examples.push_back(step_.Example(record, reason));
  }

 private:
  void Deliver(const ResultBatch& results) override { step_.Encode(results, seat_, commit_early_); }
  std::string Example(uint32_t origin, std::string_view problem) const override {
    return step_.Example(memory_.records[origin], problem);
  }

  DataflowStep& step_;
  StepMemory& memory_;
  Seat& seat_;
  CommitEarly commit_early_;
  Pass pass_;
};

Dataflow::DataflowStep::DataflowStep(Dataflow& flow, Arrival arrival,
                                     std::span<const Replay> replays, const Stream* edited)
    : flow_(flow),
      graph_(flow.catalog_.graph()),
      arrival_(std::move(arrival)),
      replays_(replays),
      edited_(edited),
      stages_(flow.shards_.stages()),
      openings_(flow.catalog_.graph().Advance()),
      reads_all_clocks_(std::exchange(flow.clocks_changed_, false)) {
  moment_.step = graph_.epoch() - 1;
  if (arrival_.chunk) stream_ = flow.catalog_.FindStream(arrival_.partition.stream);
  const std::scoped_lock lock(flow.mutex_);
  reject_examples_wanted_ = flow.report_.rejects.room();
  error_examples_wanted_ = flow.report_.query_errors.room();
  late_examples_wanted_ = flow.report_.late.room();
  if (flow.spare_memory_.empty()) flow.spare_memory_.push_back(std::make_unique<StepMemory>());
  memory_ = std::move(flow.spare_memory_.back());
  flow.spare_memory_.pop_back();
  memory_->tasks.resize(TaskOf(stages_, 0));
}

Dataflow::DataflowStep::~DataflowStep() {
  for (TaskOutput& task : memory_->tasks) task.Clear();
  memory_->times.Clear();
  memory_->records.clear();
  memory_->encoded.clear();
  const std::scoped_lock lock(flow_.mutex_);
  flow_.spare_memory_.push_back(std::move(memory_));
}

void Dataflow::DataflowStep::Begin(size_t seat, CommitEarly commit_early) {
  if (edited_ != nullptr) CommitEdit(*edited_, flow_.seats_[seat]);
  SendOpeningRows(flow_.seats_[seat]);
  SendReplays(flow_.seats_[seat]);
  if (!arrival_.chunk) return;
  ChunkReader reader(*this, flow_.seats_[seat], commit_early);
  DecodeRows(*arrival_.chunk, stream_->definition, arrival_.clock, flow_.settings_.batch_rows,
             reader);
  if (stream_->table) CommitEdit(*stream_, flow_.seats_[seat]);
}

void Dataflow::DataflowStep::CommitEdit(const Stream& table, Seat& seat) {
  if (table.plan.filters().size() > 0) {
    Pass pass(seat, memory_->tasks.front(), error_examples_wanted_);
    table.table->ForEachChange(
        [&](std::span<const RowId> rows, int diff) { RouteRows(pass, table, rows, diff); });
  }
  table.table->Commit();
  flow_.MeasureTables();
}

void Dataflow::DataflowStep::SendOpeningRows(Seat& seat) {
  Pass pass(seat, memory_->tasks.front(), error_examples_wanted_);
  for (const auto& [place, opening] : openings_) {
    for (uint32_t port = 0; port < opening.rows.size(); ++port) {
      const Batch& rows = opening.rows[port];
      const std::vector<IntakeId> intakes(rows.size, place.second);
      if (rows.size > 0) pass.SendOpening(NodeOf(place.first), {rows, intakes, {}, port});
    }
  }
}

void Dataflow::DataflowStep::SendReplays(Seat& seat) {
  Pass pass(seat, memory_->tasks.front(), error_examples_wanted_);
  pass.NetAllResults();
  for (const Replay& replay : replays_) {
    const Part& first = replay.path.front();
    if (const Table* table = first.stream->table.get()) {
      table->Scan([&](std::span<const RowId> rows) {
        RouteRows(pass, *first.stream, rows, replay.diff, replay.path);
      });
      continue;
    }
    const OperatorNode& node = *first.stream->node;
    const std::vector<int8_t> diffs(kBatchRows, static_cast<int8_t>(replay.diff));
    flow_.shards_.ForEachStem(node.station, [&](uint32_t /*shard*/, const Stem& stem) {
      stem.Replay(first.member, [&](const Changes& rows) {
        pass.RouteOutput(node, {rows.rows, rows.owners, std::span(diffs).first(rows.rows.size)},
                         replay.path);
      });
    });
  }
}

void Dataflow::DataflowStep::Sequence() {
  Watermarks::Passage passage;
  if (!is_of_statement()) passage = flow_.watermarks_.Advance(arrival_, memory_->times);
  flow_.clock_ = moment_.clock = std::max(flow_.clock_, arrival_.clock);
  moment_.ended = arrival_.last && !arrival_.closing;
  moment_.closing = arrival_.closing;
  if (memory_->records.size() >= kRowsOfABacklog) moment_.backlog = memory_->records.size();
  flow_.behind_ = moment_.backlog > 0 && stages_ > 0;
  moment_.continues = flow_.sizer_.Continues(flow_.behind_ ? arrival_.chunk->size_bytes() : 0);
  RecordLate(passage.late);
  passage.moved.push_back(nullptr);
  ReadClocks(passage.moved);
  arrival_.chunk.reset();
}

void Dataflow::DataflowStep::RecordLate(std::span<const LateRow> late) {
  if (late.empty()) return;
  const bool awaited = !graph_.clocks().MovedBy(&stream_->definition).empty();
  moment_.late.resize(memory_->records.size());
  for (const LateRow& row : late) {
    moment_.late[row.row] = true;
    if (row.reason == LateRow::Reason::kNoTime && !awaited) continue;
    if (report_.late.count++ < late_examples_wanted_)
      report_.late.examples.push_back(Example(memory_->records[row.row], Describe(row)));
  }
}

void Dataflow::DataflowStep::ReadClocks(std::span<const StreamDefinition* const> moved) {
  const Clocks& clocks = graph_.clocks();
  const auto read = [&](ClockId clock) {
    moment_.watermarks.emplace_back(clock, clocks.Read(clock, [&](const StreamDefinition* stream) {
      return stream == nullptr ? moment_.clock : flow_.watermarks_.watermark(*stream);
    }));
  };
  if (reads_all_clocks_) {
    for (ClockId clock = 0; clock < clocks.entries().id_limit(); ++clock) {
      if (clocks.entries().contains(clock)) read(clock);
    }
    return;
  }
  for (const StreamDefinition* stream : moved) std::ranges::for_each(clocks.MovedBy(stream), read);
}

void Dataflow::DataflowStep::RunShard(uint32_t stage, uint32_t shard, size_t seat) {
  Shard& state = flow_.shards_.at(stage, shard);
  const size_t bytes_before = state.bytes();
  for (const auto& [place, opening] : openings_) {
    const Station& station = NodeOf(place.first).station;
    if (station.op && station.stage == stage && station.keys == 0 &&
        HomeShard(station, place.second) == shard)
      state.Start(station, place.second);
  }
  for (size_t sender = 0; sender < TaskOf(stage, 0); ++sender) {
    const Outbox& outbox = memory_->tasks[sender].outbox;
    for (const Outbox::Delivery& delivery : outbox.DeliveriesFor(shard)) {
      if (delivery.station->stage == stage) state.Receive(outbox, delivery, moment_);
    }
  }

  Pass pass(flow_.seats_[seat], memory_->tasks[TaskOf(stage, shard)], error_examples_wanted_);
  if (!replays_.empty()) pass.NetAllResults();
  state.Advance(
      moment_, stage,
      [&](const Station& station, const Changes& changes) {
        pass.RouteOutput(NodeOf(station.id), changes);
      },
      [&](const Station& station, MemberId member, RowState error) {
        pass.RecordFailure(NodeOf(station.id), member, error);
      });
  if (state.bytes() != bytes_before) flow_.state_bytes_ += state.bytes() - bytes_before;
}

void Dataflow::DataflowStep::Finish(size_t seat, CommitEarly commit_early) {
  ResultBatch results;
  std::vector<bool> needs_netting;
  size_t count = 0;
  for (const TaskOutput& task : memory_->tasks) count += task.held.size();
  results.results.reserve(count);
  for (TaskOutput& task : memory_->tasks) {
    task.held.MoveTo(results, needs_netting);
    report_.Add(task.report);
    if (task.stale.empty()) continue;
    const std::scoped_lock lock(flow_.mutex_);
    flow_.stale_.insert(task.stale.begin(), task.stale.end());
  }
  if (results.results.empty()) return;
  Net(results, needs_netting, flow_.held() != nullptr);
  PutInOrder(results);
  Encode(results, flow_.seats_[seat], commit_early);
}

void Dataflow::DataflowStep::Commit() {
  if (!memory_->encoded.empty()) flow_.printer_->Print(memory_->encoded);
  memory_->encoded.clear();
  flow_.AddToReport(std::exchange(report_, {}));
}

void Dataflow::DataflowStep::Encode(const ResultBatch& results, Seat& seat,
                                    CommitEarly commit_early) {
  report_.results += results.results.size();
  if (is_of_statement() && flow_.early_results_) flow_.early_results_->Add(results);
  if (seat.encoder) seat.encoder->Encode(results, memory_->encoded, commit_early);
}

std::string Dataflow::DataflowStep::Example(RecordId record, std::string_view problem) const {
  const std::string_view bytes = arrival_.chunk->Bytes(record);
  std::string example;
  AppendPrintable(fmt::format("{}: {}", arrival_.chunk->Locate(record), problem), example);
  if (!bytes.empty()) example += "\n    ";
  AppendPrintable(bytes.substr(0, kMaxBytesShown), example);
  if (bytes.size() > kMaxBytesShown) example += "...";
  return example;
}

}  // namespace weir
