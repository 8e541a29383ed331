#include "engine/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/printable.h"
#include "engine/stream_rows.h"

namespace weir {
namespace {

constexpr size_t kMaxBytesShown = 200;

}  // namespace

// One chunk's pass through a worker.
class Worker::Pass : public RecordSink {
 public:
  Pass(Worker& worker, Eddy& eddy, const Stream& stream, const Chunk& chunk, StepOutput& output,
       absl::FunctionRef<void()> flush)
      : worker_(worker),
        eddy_(eddy),
        plan_(stream.plan),
        chunk_(chunk),
        output_(output),
        flush_(flush) {}

  void OnBatch(Batch& batch, std::span<const RecordId> records) override {
    output_.report.events += batch.size;
    const uint64_t misses = eddy_.Route(
        batch, [&](std::span<const LineageWord> matches, std::vector<RowFailure>& failures) {
          const ResultBatch& results = worker_.projector_.Project(plan_, batch, matches, failures);
          output_.report.results += results.results.size();
          Record(failures, records);
          if (worker_.encoder_) worker_.encoder_->Encode(results, output_.encoded, flush_);
        });
    output_.report.misses += misses;
  }

  void OnReject(RecordId record, std::string_view reason) override {
    ++output_.report.rejects.count;
    if (output_.reject_examples_wanted == 0) return;
    --output_.reject_examples_wanted;
    output_.report.rejects.examples.push_back(Example(record, reason));
  }

 private:
  void Record(std::vector<RowFailure>& failures, std::span<const RecordId> records) {
    output_.report.query_errors.count += failures.size();
    const size_t shown = std::min(output_.error_examples_wanted, failures.size());
    output_.error_examples_wanted -= shown;
    std::ranges::partial_sort(
        failures, failures.begin() + static_cast<ptrdiff_t>(shown), {},
        [](const RowFailure& failure) { return std::pair(failure.row, failure.slot); });
    for (const RowFailure& failure : std::span(failures).first(shown)) {
      const RowErrorText error = Describe(failure.error);
      output_.report.query_errors.examples.push_back(
          Example(records[failure.row],
                  fmt::format("query \"{}\": {} ({})", *plan_.member(failure.slot).query,
                              error.message, error.code)));
    }
  }

  std::string Example(RecordId record, std::string_view problem) const {
    const std::string_view bytes = chunk_.Bytes(record);
    std::string example;
    AppendPrintable(fmt::format("{}: {}", chunk_.Locate(record), problem), example);
    if (!bytes.empty()) example += "\n    ";
    AppendPrintable(bytes.substr(0, kMaxBytesShown), example);
    if (bytes.size() > kMaxBytesShown) example += "...";
    return example;
  }

  Worker& worker_;
  Eddy& eddy_;
  const SharedPlan& plan_;
  const Chunk& chunk_;
  StepOutput& output_;
  absl::FunctionRef<void()> flush_;
};

Worker::Worker(const Settings& settings, const Printer* printer) : settings_(settings) {
  if (printer != nullptr) encoder_.emplace(*printer);
}

void Worker::Process(const Stream& stream, const Chunk& chunk, int64_t clock, StepOutput& output,
                     absl::FunctionRef<void()> flush) {
  Eddy& eddy = eddies_.try_emplace(&stream, stream.plan.filters(), settings_.random_route_seed)
                   .first->second;
  Pass pass(*this, eddy, stream, chunk, output, flush);
  DecodeRows(chunk, stream.definition, clock, settings_.batch_rows, pass);
}

}  // namespace weir
