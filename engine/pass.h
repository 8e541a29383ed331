// The way of rows from one stream to the next exchange or to the results: through the stream's eddy
// and select lists, and on through any query that reads those.
#pragma once

#include <absl/functional/function_ref.h>

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "egress/encoder.h"
#include "engine/report.h"
#include "engine/step_results.h"
#include "flux/exchange.h"
#include "queries/shared/projector.h"

namespace weir {

// The scratch memory of one thread.
struct Seat {
  // One for each query or expander that the rows are in the middle of.
  struct Level {
    Projector projector;
    Arena arena;
    std::vector<uint32_t> read_results;
    std::vector<LineageWord> words;
    Changes with_members;
  };

  size_t number = 0;
  std::deque<Level> levels;
  std::optional<Encoder> encoder;  // With no printer, results are computed and counted only.
  std::vector<uint32_t> counting;  // 0, 1, 2 and so on.
};

// What one task of a step has made.
struct TaskOutput {
  void Clear();

  Outbox outbox;
  HeldResults held;
  Report report;
  std::vector<const Stream*> stale;  // Their indexes need maintenance.
};

// Lives for one task.
class Pass {
 public:
  // What a task that reads the step's input does at once, as nothing there can be taken back.
  class Input {
   public:
    virtual ~Input() = default;
    virtual void Deliver(const ResultBatch& results) = 0;
    // The problem, with the place and the bytes of the row.
    virtual std::string Example(uint32_t origin, std::string_view problem) const = 0;
  };

  // `examples_wanted` is how many more errors are worth putting into words.
  Pass(Seat& seat, TaskOutput& output, size_t examples_wanted, Input* input = nullptr)
      : seat_(seat), output_(output), examples_wanted_(examples_wanted), input_(input) {}

  // `first_origin` is the place of the first row in the step's input.
  void RouteInput(const Stream& stream, const Batch& rows, uint32_t first_origin);
  // With a `path`, the rows go down that one only, as far as it leads.
  void RouteOutput(const OperatorNode& node, const Changes& changes,
                   std::span<const Part> path = {});
  void RouteChanges(const Stream& table, const Changes& changes, std::span<const Part> path) {
    Route(table, {changes, {}, path});
  }
  // Rows that go straight into an operator.
  void SendOpening(const OperatorNode& node, const Changes& changes) { Send(node, {changes}); }
  void RecordFailure(const OperatorNode& node, MemberId member, RowState error);
  void NetAllResults() { net_all_ = true; }

 private:
  struct Flow {
    // The same rows, or those made from them, one level down.
    Flow Onward(const Changes& made, RowIndexes made_origins) const {
      return {made, made_origins, path.empty() ? path : path.subspan(1), level + 1};
    }

    const Changes& changes;

    RowIndexes origins;  // Empty unless the rows come straight from the step's input.
    std::span<const Part> path;
    size_t level = 0;
  };

  void Route(const Stream& stream, const Flow& flow);
  void RouteOutput(const OperatorNode& node, const Flow& flow);
  void Send(const OperatorNode& node, const Flow& flow);
  void SendToNodes(const Flow& flow, const Projection& projection);
  void Deliver(const Stream& stream, const Projection& projection);
  Seat::Level& LevelOf(const Flow& flow);
  void Forward(const Flow& flow, const Projection& projection);
  void Record(const Stream& stream, const Flow& flow, std::vector<RowFailure>& failures);

  Seat& seat_;
  TaskOutput& output_;
  size_t examples_wanted_;
  Input* input_;
  bool net_all_ = false;
};

}  // namespace weir
