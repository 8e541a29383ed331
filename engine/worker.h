// A row's way through one step: decoder, eddy, projection, encoder.
#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <optional>
#include <string>

#include "eddy/eddy.h"
#include "egress/encoder.h"
#include "engine/report.h"
#include "engine/settings.h"
#include "ingest/source.h"
#include "queries/shared/catalog.h"
#include "queries/shared/projector.h"

namespace weir {

// What a step has yet to commit.
struct StepOutput {
  std::string encoded;
  Report report;
  // How many more cases of each kind are worth putting into words.
  size_t reject_examples_wanted = 0;
  size_t error_examples_wanted = 0;
};

// The memory and the learned routes of one thread.
class Worker {
 public:
  // With no printer, results are computed and counted only.
  Worker(const Settings& settings, const Printer* printer);

  // Calls `flush` when `output` is large, which must commit it.
  void Process(const Stream& stream, const Chunk& chunk, int64_t clock, StepOutput& output,
               absl::FunctionRef<void()> flush);

  // The stream is about to be dropped.
  void Forget(const Stream& stream) { eddies_.erase(&stream); }

 private:
  class Pass;

  const Settings& settings_;
  absl::node_hash_map<const Stream*, Eddy> eddies_;
  Projector projector_;
  std::optional<Encoder> encoder_;
};

}  // namespace weir
