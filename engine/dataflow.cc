#include "engine/dataflow.h"

#include <algorithm>

#include "egress/current_results.h"
#include "engine/dataflow_step.h"
#include "queries/tables/table.h"

namespace weir {

Dataflow::Dataflow(const Settings& settings, size_t seats, MaintainStream maintain_stream)
    : settings_(settings),
      maintain_stream_(std::move(maintain_stream)),
      catalog_({seats, settings.merge_limit, settings.random_route_seed, settings.probe_order},
               shards_, *this) {
  while (seats_.size() < seats) seats_.push_back({.number = seats_.size()});
}

Dataflow::~Dataflow() = default;

void Dataflow::SetPrinter(Printer* printer) {
  printer_ = printer;
  held_ = printer != nullptr ? printer->held() : nullptr;
  for (Seat& seat : seats_) {
    seat.encoder.reset();
    if (printer != nullptr) seat.encoder.emplace(*printer);
  }
  const std::optional<EarlyResults> early = std::exchange(early_results_, std::nullopt);
  if (early && printer != nullptr) early->PrintTo(*printer);
}

void Dataflow::OnAdded(Stream& stream) {
  if (!stream.table) SetUpTime(stream.definition);
  watermarks_.AddStream(stream.definition);
}

void Dataflow::Settle() {
  catalog_.graph().Settle();
  shards_.SetStages(catalog_.graph().stages());
  state_bytes_ = shards_.bytes();
  MeasureTables();
  catalog_changed_ = clocks_changed_ = true;
  const std::scoped_lock lock(mutex_);
  stale_.clear();  // Some may be gone. The others will be found again.
}

void Dataflow::MeasureTables() {
  size_t bytes = 0;
  for (const Stream* stream : catalog_.tables()) bytes += stream->table->bytes();
  table_bytes_ = bytes;
}

// A step that loads a table runs with no other in flight, since any of them may read the table.
bool Dataflow::NeedsUpkeep(const Arrival& arrival) {
  if (catalog_changed_ || loading_table_) return true;
  if (arrival.chunk) {
    const Stream& stream = *catalog_.FindStream(arrival.partition.stream);
    if (stream.table || stream.plan.filters().NeedsMaintenance()) return true;
  }
  const std::scoped_lock lock(mutex_);
  return !stale_.empty();
}

// A declared stream waits for its first chunk, so that its index is planned from real rows.
void Dataflow::Upkeep(const Arrival& arrival) {
  catalog_changed_ = false;
  absl::flat_hash_set<Stream*> due = catalog_.graph().TakeChanged();
  absl::erase_if(due, [](const Stream* stream) { return stream->is_declared() && !stream->table; });
  if (arrival.chunk) due.insert(catalog_.FindStream(arrival.partition.stream));
  {
    const std::scoped_lock lock(mutex_);
    for (const Stream* stream : std::exchange(stale_, {}))
      due.insert(stream->node != nullptr ? &stream->node->output : stream->query->result.get());
  }
  for (Stream* stream : due) {
    if (stream->node != nullptr && stream->node->expander) stream->node->expander->Refresh();
    if (stream->plan.filters().NeedsMaintenance()) Maintain(*stream);
  }
}

std::unique_ptr<Step> Dataflow::MakeStep(Arrival arrival) {
  if (arrival.last && !arrival.closing)
    catalog_.ForEachStream([](Stream& stream) { stream.ended = true; });
  loading_table_ = arrival.chunk && catalog_.FindStream(arrival.partition.stream)->table;
  return std::make_unique<DataflowStep>(*this, std::move(arrival));
}

void Dataflow::Run(std::span<const Replay> replays) {
  Settle();
  const Arrival nothing = {.clock = clock_};
  Upkeep(nothing);
  DataflowStep(*this, nothing, replays).RunAlone();
}

void Dataflow::Publish(Stream& table, int64_t clock) {
  clock_ = std::max(clock_, clock);
  const bool is_read = table.plan.filters().size() > 0;
  if (!is_read) table.table->Commit();
  Settle();
  if (!is_read) return;
  const Arrival nothing = {.clock = clock_};
  Upkeep(nothing);
  if (table.plan.filters().NeedsMaintenance()) Maintain(table);
  DataflowStep(*this, nothing, {}, &table).RunAlone();
}

int64_t Dataflow::NewestTime(const StreamDefinition* stream) const {
  if (stream == nullptr) return watermarks_.clock();
  return std::max(watermarks_.newest(*stream), watermarks_.watermark(*stream));
}

Report Dataflow::report() const {
  const std::scoped_lock lock(mutex_);
  return report_;
}

size_t Dataflow::state_bytes() const {
  const CurrentResults* held = held_;
  return state_bytes_ + table_bytes_ + (held != nullptr ? held->bytes() : 0);
}

void Dataflow::AddToReport(const Report& report) {
  const std::scoped_lock lock(mutex_);
  report_.Add(report);
  report_.query_errors.Subtract(std::exchange(report_.passing_errors, {}));
}

void Dataflow::ReportFailure(std::string_view query, std::string description) {
  if (CurrentResults* held = held_) held->Forget(query);
  if (settings_.on_query_failed) settings_.on_query_failed(description);
  AddToReport({.failed_queries = {1, {std::move(description)}}});
}

void Dataflow::LoadReport(Report report) {
  const std::scoped_lock lock(mutex_);
  report_ = std::move(report);
}

std::string Dataflow::SaveTime() const {
  std::string saved;
  ByteWriter out(saved);
  out.Write(clock_);
  watermarks_.Save(out);
  for (const Stream* stream : catalog_.tables()) out.Write(stream->table->was_filled());
  return saved;
}

void Dataflow::LoadTime(std::string_view saved) {
  ByteReader in(saved);
  clock_ = in.Read<int64_t>();
  watermarks_.Load(in);
  for (const Stream* stream : catalog_.tables()) stream->table->set_was_filled(in.Read<bool>());
}

}  // namespace weir
