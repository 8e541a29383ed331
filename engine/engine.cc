#include "engine/engine.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <chrono>
#include <ctime>
#include <utility>

#include "core/printable.h"
#include "engine/snapshot.h"
#include "engine/state_limit.h"
#include "queries/tables/modify.h"

namespace weir {

class Engine::FeedSequencer : public Sequencer {
 public:
  explicit FeedSequencer(Engine& engine) : engine_(engine) {}

  std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) override {
    if (engine_.stopped_) return nullptr;
    if (engine_.IsOverBudget()) {
      drain();
      engine_.FailLargestQueries();
    }
    std::optional<Arrival> arrival = engine_.feeds_.Poll();
    if (!arrival) return nullptr;
    const std::optional<double> progress = engine_.feeds_.progress();
    {
      const std::scoped_lock lock(engine_.status_mutex_);
      engine_.status_.progress = progress;
    }
    return engine_.Admit(std::move(*arrival), drain);
  }
  bool ended() const override { return engine_.stopped_ || engine_.feeds_.ended(); }

 private:
  Engine& engine_;
};

class Engine::ListSequencer : public Sequencer {
 public:
  ListSequencer(Engine& engine, std::span<const Arrival> arrivals)
      : engine_(engine), rest_(arrivals) {}

  std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) override {
    if (rest_.empty()) return nullptr;
    return engine_.Admit(std::exchange(rest_, rest_.subspan(1)).front(), drain);
  }
  bool ended() const override { return rest_.empty(); }

 private:
  Engine& engine_;
  std::span<const Arrival> rest_;
};

class Engine::ClosingSequencer : public Sequencer {
 public:
  ClosingSequencer(Engine& engine, Arrival tick) : engine_(engine), arrival_(std::move(tick)) {}

  std::unique_ptr<Step> Admit(absl::FunctionRef<void()> drain) override {
    drain();
    engine_.FailLargestQueries();
    arrival_.last = true;
    arrival_.closing = pace_.Next(engine_.flow_.shards());
    return engine_.Admit(arrival_, drain);
  }
  bool ended() const override { return arrival_.last && !arrival_.closing; }

 private:
  Engine& engine_;
  Arrival arrival_;
  ClosingPace pace_;
};

Engine::Engine(Settings settings)
    : settings_(std::move(settings)),
      pool_(settings_.threads),
      flow_(settings_, pool_.seats(), [this](Stream& stream) { Maintain(stream); }),
      feeds_(settings_, flow_.watermarks()),
      sources_(settings_, flow_.catalog(), feeds_, stopped_),
      table_writer_(flow_, feeds_, settings_.journal, memory_budget_),
      statements_(flow_, sources_, feeds_, table_writer_),
      memory_budget_(settings_.memory_bytes) {}

void Engine::Execute(Script& script, absl::FunctionRef<void(std::optional<Answer>)> after_each) {
  const auto execute = [&](CatalogChange* change) {
    while (!stopped_) {
      const std::optional<std::string_view> statement = script.Next();
      if (!statement) break;
      try {
        after_each(statements_.Execute(*statement, change));
      } catch (const Error&) {
        if (!stopped_) throw;  // A stop may have left inference with too few columns.
      }
    }
  };
  pool_.BetweenSteps([&] { ChangeCatalog(execute); });
}

void Engine::ChangeCatalog(absl::FunctionRef<void(CatalogChange*)> make) {
  CatchUp();
  std::optional<CatalogChange> change;
  if (settings_.journal != nullptr)
    change = {.epoch = flow_.catalog().graph().epoch(), .time = flow_.SaveTime()};
  const auto conclude = [&] {
    Settle();
    if (change && !change->empty()) settings_.journal->Record(*change);
  };
  try {
    make(change ? &*change : nullptr);
  } catch (...) {
    conclude();
    throw;
  }
  conclude();
}

void Engine::Settle() {
  flow_.Settle();
  Catalog& catalog = flow_.catalog();
  std::set<std::string, std::less<>> awaited;
  for (const std::string_view name : catalog.StreamNames()) {
    const Stream& stream = *catalog.FindStream(name);
    const bool is_awaited = !catalog.graph().clocks().MovedBy(&stream.definition).empty();
    feeds_.SetPaced(stream, is_awaited);
    if (is_awaited) awaited.emplace(name);
  }
  feeds_.SetTicking(catalog.graph().stages() > 0);
  const std::scoped_lock lock(status_mutex_);
  status_.queries = catalog.query_count();
  awaited_streams_ = std::move(awaited);
}

std::vector<std::string> Engine::OpenInputs() {
  std::vector<std::string> notices;
  pool_.BetweenSteps([&] {
    notices = sources_.OpenInputs();
    if (std::optional<std::string> notice = statements_.NoticeOfUnboundedState())
      notices.push_back(std::move(*notice));
    Settle();
  });
  return notices;
}

ResultColumns Engine::Columns() {
  ResultColumns columns;
  pool_.BetweenSteps([&] {
    Catalog& catalog = flow_.catalog();
    columns.many_queries = catalog.query_count() > 1;
    catalog.ForEachStream([&](const Stream& stream) {
      columns.live |= stream.is_declared() && feeds_.IsLive(stream);
      stream.plan.shapes().ForEach([&](const Shape& shape) {
        if (shape.node == nullptr) columns.lists.push_back(shape.column_names);
        columns.changes |= shape.traits.changes;
      });
    });
    if (flow_.early_results()) flow_.early_results()->AddColumnsTo(columns);
  });
  return columns;
}

void Engine::SetPrinter(Printer* printer) {
  pool_.BetweenSteps([&] { flow_.SetPrinter(printer); });
}

void Engine::Run(Printer* printer) {
  SetPrinter(printer);
  FeedSequencer sequencer(*this);
  pool_.Run(sequencer);
  pool_.BetweenSteps([&] {
    CatchUp();
    FailLargestQueries();
  });
}

void Engine::Finish() {
  Arrival tick;
  pool_.BetweenSteps([&] { tick = feeds_.Tick(); });
  ClosingSequencer sequencer(*this, std::move(tick));
  pool_.Run(sequencer);
}

void Engine::CatchUp() {
  if (std::optional<Arrival> lull = flow_.Lull()) Admit(std::move(*lull), [] {})->RunAlone();
}

std::unique_ptr<Step> Engine::Admit(Arrival arrival, absl::FunctionRef<void()> drain) {
  if (flow_.NeedsUpkeep(arrival)) {
    drain();
    flow_.Upkeep(arrival);
  }
  if (settings_.journal != nullptr) settings_.journal->Record(arrival);
  return flow_.MakeStep(std::move(arrival));
}

std::string Engine::Snapshot() {
  std::string snapshot;
  pool_.BetweenSteps([&] {
    CatchUp();
    snapshot = SaveSnapshot(flow_);
  });
  return snapshot;
}

void Engine::Restore(std::span<const CatalogChange> changes, std::string_view snapshot,
                     Printer* printer) {
  pool_.BetweenSteps([&] {
    flow_.SetPrinter(nullptr);
    for (const CatalogChange& change : changes) {
      flow_.catalog().graph().SkipTo(change.epoch);
      flow_.LoadTime(change.time);
      Redo(change);
    }
    LoadSnapshot(snapshot, flow_);
    flow_.SetPrinter(printer);
  });
}

void Engine::Replay(std::span<const Arrival> arrivals) {
  ListSequencer sequencer(*this, arrivals);
  pool_.Run(sequencer);
}

void Engine::Replay(const CatalogChange& change) {
  pool_.BetweenSteps([&] { Redo(change); });
}

void Engine::Replay(const TableChange& change) {
  pool_.BetweenSteps([&] { statements_.Redo(change); });
}

void Engine::Redo(const CatalogChange& change) {
  for (const CatalogChange::Statement& statement : change.statements) statements_.Redo(statement);
  for (const std::string& name : change.failed_queries) statements_.Fail(name, "");
  Settle();
}

bool Engine::IsOverBudget() const { return flow_.state_bytes() > StateLimitOf(memory_budget_); }

void Engine::RequireRoomForTables() const {
  if (flow_.table_bytes() <= StateLimitOf(memory_budget_)) return;
  const auto bytes_of = [](const Stream* stream) { return stream->table->bytes(); };
  throw TableTooLarge(std::ranges::max(flow_.catalog().tables(), {}, bytes_of)->definition.name);
}

void Engine::FailLargestQueries() {
  RequireRoomForTables();
  if (IsOverBudget()) CatchUp();
  while (IsOverBudget()) {
    const std::vector<StateShare> shares = MeasureState(flow_);
    if (shares.empty()) return;
    ChangeCatalog([&](CatalogChange* change) {
      size_t excess = flow_.state_bytes() - StateLimitOf(memory_budget_);
      for (auto share = shares.begin(); share != shares.end() && excess > 0; ++share) {
        excess -= std::min(excess, share->bytes);
        statements_.Fail(share->query->name,
                         fmt::format("its state of {} MB was the largest when memory ran short",
                                     WithCommas(share->bytes >> 20)));
        if (change != nullptr) change->failed_queries.push_back(share->query->name);
      }
    });
  }
}

Engine::Status Engine::status() const {
  std::unique_lock lock(status_mutex_);
  Status status = status_;
  for (Holder& holder : flow_.watermarks().holders()) {
    if (awaited_streams_.contains(holder.partition.stream))
      status.holders.push_back(std::move(holder));
  }
  lock.unlock();
  status.report = flow_.report();
  status.state_bytes = flow_.state_bytes();
  return status;
}

void Engine::Maintain(Stream& stream) {
  const bool registering = stream.plan.filters().AwaitsIndexing();
  const std::clock_t cpu_start = std::clock();
  const auto wall_start = std::chrono::steady_clock::now();
  stream.plan.filters().Maintain([&](uint32_t rows, absl::FunctionRef<void(const Batch&)> take) {
    if (stream.table && stream.table->size() > 0) {
      stream.table->Sample(rows, take);
    } else if (stream.is_declared()) {
      feeds_.Sample(stream, rows, take);
    } else {
      stream.sample.ForEach(take);
    }
  });
  if (!registering) return;
  const std::scoped_lock lock(status_mutex_);
  status_.indexing_cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  status_.indexing_wall_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start).count();
}

}  // namespace weir
