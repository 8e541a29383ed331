#include "queries/shared/projector.h"

#include <algorithm>
#include <utility>

#include "stems/selection.h"

namespace weir {
namespace {

RowState WorstState(const Batch& batch, uint32_t row) {
  RowState worst = RowState::kValue;
  for (const Vector& column : batch.columns) worst = std::max(worst, column.state(row));
  return worst;
}

bool HasError(const Vector& values) {
  RowState worst = RowState::kValue;
  for (const RowState state : std::span(values.states(), values.is_constant() ? 1 : values.size()))
    worst = std::max(worst, state);
  return IsError(worst);
}

}  // namespace

const Projection& Projector::Project(const SharedPlan& plan, const Changes& input,
                                     std::span<const LineageWord> matches,
                                     std::vector<RowFailure>& failures) {
  arena_.Reset();
  projection_.for_nodes.clear();
  FindReaders(plan, matches);
  AssignWork(plan, input);

  projection_.results.parts.resize(parts_);
  bool failed = false;
  for (const Work& work : std::span(work_).first(shapes_)) {
    work_of_shape_[work.shape] = kNone;
    const Shape& shape = plan.shapes()[work.shape];
    if (shape.node != nullptr) {
      ComputeForNode(shape, input, work, failures);
      continue;
    }
    ResultBatch::Part& part = projection_.results.parts[work.part];
    part.column_names = shape.column_names;
    part.changes = shape.traits.changes;
    part.order = shape.order;
    failed |= Compute(shape, input.rows, work, part.rows);
  }
  if (failed) RemoveFailedResults(failures);
  return projection_;
}

// Readers, and then names, are far apart in memory. A loop for each lets their misses overlap.
void Projector::FindReaders(const SharedPlan& plan, std::span<const LineageWord> matches) {
  projection_.matches.resize(CountBits(matches));
  auto next = projection_.matches.begin();
  for (const LineageWord& word : matches) {
    word.ForEachSlot([&](QuerySlot slot) { *next++ = {{}, word.row, slot}; });
  }
  for (Match& match : projection_.matches) match.reader = plan.reader(match.slot);
}

void Projector::AssignWork(const SharedPlan& plan, const Changes& input) {
  if (work_of_shape_.size() < plan.shapes().id_limit())
    work_of_shape_.resize(plan.shapes().id_limit(), kNone);
  shapes_ = parts_ = 0;

  std::vector<Match>& matches = projection_.matches;
  auto for_query = matches.begin();
  for (const Match& match : matches) {
    Work& work = WorkOf(plan, match.reader.shape);
    if (work.part != kNone) {
      __builtin_prefetch(match.reader.destination.query);
      *for_query++ = match;
      continue;
    }
    if (work.once_per_intake && IsRepeat(work, match)) continue;
    work.rows.push_back(match.row);
    work.parameter_rows.push_back(match.reader.parameter_row);
    work.intakes.push_back(match.reader.destination.intake);
    work.slots.push_back(match.slot);
  }
  matches.erase(for_query, matches.end());
  first_row_ += input.rows.size;

  projection_.results.results.resize(matches.size());
  std::ranges::transform(matches, projection_.results.results.begin(), [&](const Match& match) {
    Work& work = work_[work_of_shape_[match.reader.shape]];
    if (work.rows.empty() || work.rows.back() != match.row ||
        work.parameter_rows.back() != match.reader.parameter_row) {
      work.rows.push_back(match.row);
      work.parameter_rows.push_back(match.reader.parameter_row);
    }
    return ResultBatch::Result{match.reader.destination.query->name, work.part,
                               static_cast<uint32_t>(work.rows.size() - 1), input.diff(match.row)};
  });
}

inline bool Projector::IsRepeat(Work& work, const Match& match) const {
  const IntakeId intake = match.reader.destination.intake;
  if (intake >= work.last_sent.size()) work.last_sent.resize(intake + 1);
  const uint64_t row = first_row_ + match.row;
  return std::exchange(work.last_sent[intake], row) == row;
}

inline Projector::Work& Projector::WorkOf(const SharedPlan& plan, ShapeId shape) {
  uint32_t& index = work_of_shape_[shape];
  if (index != kNone) return work_[index];
  index = shapes_++;
  if (work_.size() < shapes_) work_.emplace_back();
  Work& work = work_[index];
  work.shape = shape;
  const OperatorNode* node = plan.shapes()[shape].node;
  work.part = node == nullptr ? parts_++ : kNone;
  work.once_per_intake =
      node != nullptr && node->joins && node->joins->IsPooled(plan.shapes()[shape].port);
  work.rows.clear();
  work.parameter_rows.clear();
  work.intakes.clear();
  work.slots.clear();
  return work;
}

bool Projector::Compute(const Shape& shape, const Batch& batch, const Work& work, Batch& outputs) {
  outputs.size = work.rows.size();
  outputs.columns.clear();
  for (size_t i = 0; i < shape.outputs.exprs().size(); ++i)
    outputs.columns.push_back(
        shape.outputs.Evaluate(i, batch, work.rows, work.parameter_rows, arena_));
  return std::ranges::any_of(outputs.columns, HasError);
}

void Projector::ComputeForNode(const Shape& shape, const Changes& input, const Work& work,
                               std::vector<RowFailure>& failures) {
  Projection::ForNode sent = {shape.node, {.owners = work.intakes, .port = shape.port}, work.rows};
  sent.changes.diffs = Select(input.diffs, work.rows, arena_);
  if (Compute(shape, input.rows, work, sent.changes.rows)) {
    kept_.clear();
    for (uint32_t i = 0; i < work.rows.size(); ++i) {
      if (const RowState worst = WorstState(sent.changes.rows, i); IsError(worst)) {
        failures.push_back({work.rows[i], work.slots[i], worst});
      } else {
        kept_.push_back(i);
      }
    }
    if (kept_.empty()) return;
    sent = {shape.node, Select(sent.changes, kept_, arena_), Select(sent.rows, kept_, arena_)};
  }
  projection_.for_nodes.push_back(std::move(sent));
}

void Projector::RemoveFailedResults(std::vector<RowFailure>& failures) {
  std::vector<ResultBatch::Result>& results = projection_.results.results;
  std::vector<Match>& matches = projection_.matches;
  size_t kept = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    const RowState worst =
        WorstState(projection_.results.parts[results[i].part].rows, results[i].row);
    if (IsError(worst)) {
      failures.push_back({matches[i].row, matches[i].slot, worst});
    } else {
      matches[kept] = matches[i];
      results[kept++] = results[i];
    }
  }
  matches.resize(kept);
  results.resize(kept);
}

}  // namespace weir
