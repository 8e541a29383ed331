#include "engine/engine.h"

#include <absl/cleanup/cleanup.h>

#include <chrono>
#include <ctime>
#include <utility>

namespace weir {

// A step that takes one chunk through the queries of its stream.
class Engine::ChunkStep : public Step {
 public:
  ChunkStep(Engine& engine, const Stream& stream, Arrival input)
      : engine_(engine), stream_(stream), input_(std::move(input)) {
    const std::scoped_lock lock(engine.status_mutex_);
    const Report& so_far = engine.status_.report;
    output_.reject_examples_wanted = Tally::kMaxExamples - so_far.rejects.examples.size();
    output_.error_examples_wanted = Tally::kMaxExamples - so_far.query_errors.examples.size();
    if (engine.spare_buffers_.empty()) return;
    output_.encoded = std::move(engine.spare_buffers_.back());
    engine.spare_buffers_.pop_back();
  }

  ~ChunkStep() override {
    output_.encoded.clear();
    const std::scoped_lock lock(engine_.status_mutex_);
    engine_.spare_buffers_.push_back(std::move(output_.encoded));
  }

  void Run(size_t worker, absl::FunctionRef<void()> commit_early) override {
    engine_.workers_[worker].Process(stream_, *input_.chunk, input_.clock, output_, commit_early);
    input_.chunk.reset();
  }

  void Commit() override { engine_.Commit(output_); }

 private:
  Engine& engine_;
  const Stream& stream_;
  Arrival input_;
  StepOutput output_;
};

Engine::Engine(Settings settings)
    : settings_(std::move(settings)),
      catalog_(settings_.merge_limit),
      feeds_(settings_, watermarks_),
      sources_(settings_, catalog_, feeds_, stopped_),
      statements_(catalog_, sources_, feeds_,
                  [this](const Stream& stream) {
                    for (Worker& worker : workers_) worker.Forget(stream);
                  }),
      pool_(settings_.threads) {}

void Engine::Execute(Script& script, absl::FunctionRef<void(std::optional<Answer>)> after_each) {
  pool_.BetweenSteps([&] {
    const absl::Cleanup publish = [this] {
      const std::scoped_lock lock(status_mutex_);
      status_.queries = catalog_.query_count();
    };
    while (!stopped_) {
      const std::optional<std::string_view> statement = script.Next();
      if (!statement) break;
      try {
        after_each(statements_.Execute(*statement));
      } catch (const Error&) {
        if (!stopped_) throw;  // A stop may have left inference with too few columns.
      }
    }
  });
}

std::vector<std::string> Engine::OpenInputs() {
  std::vector<std::string> notices;
  pool_.BetweenSteps([&] { notices = sources_.OpenInputs(); });
  return notices;
}

ResultColumns Engine::Columns() {
  ResultColumns columns;
  pool_.BetweenSteps([&] {
    columns.many_queries = catalog_.query_count() > 1;
    for (const std::string_view name : catalog_.StreamNames()) {
      catalog_.FindStream(name)->plan.shapes().ForEach(
          [&](const Shape& shape) { columns.lists.push_back(shape.column_names); });
    }
  });
  return columns;
}

void Engine::Run(Printer* printer) {
  pool_.BetweenSteps([&] {
    printer_ = printer;
    workers_.clear();
    while (workers_.size() < settings_.threads) workers_.emplace_back(settings_, printer);
  });
  pool_.Run(*this);
}

Engine::Status Engine::status() const {
  const std::scoped_lock lock(status_mutex_);
  return status_;
}

std::unique_ptr<Step> Engine::Admit(absl::FunctionRef<void()> drain) {
  if (stopped_) return nullptr;
  std::optional<Arrival> input = feeds_.Poll();
  if (!input || !input->chunk) return nullptr;
  Stream& stream = *catalog_.FindStream(input->partition.stream);
  if (stream.plan.filters().NeedsMaintenance()) {
    drain();
    Maintain(stream);
  }
  const std::optional<double> progress = feeds_.progress();
  {
    const std::scoped_lock lock(status_mutex_);
    status_.progress = progress;
  }
  return std::make_unique<ChunkStep>(*this, stream, std::move(*input));
}

void Engine::Maintain(Stream& stream) {
  const bool registering = stream.plan.filters().AwaitsIndexing();
  const std::clock_t cpu_start = std::clock();
  const auto wall_start = std::chrono::steady_clock::now();
  feeds_.Maintain(stream);
  if (!registering) return;
  const std::scoped_lock lock(status_mutex_);
  status_.indexing_cpu_seconds += static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  status_.indexing_wall_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start).count();
}

void Engine::Commit(StepOutput& output) {
  if (!output.encoded.empty()) printer_->Print(output.encoded);
  output.encoded.clear();
  const std::scoped_lock lock(status_mutex_);
  status_.report.Add(std::exchange(output.report, {}));
}

}  // namespace weir
