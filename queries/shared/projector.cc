#include "queries/shared/projector.h"

#include <algorithm>

namespace weir {

const ResultBatch& Projector::Project(const SharedPlan& plan, const Batch& batch,
                                      std::span<const LineageWord> matches,
                                      std::vector<RowFailure>& failures) {
  arena_.Reset();
  part_of_shape_.resize(plan.shapes().id_limit(), kNoPart);
  parts_ = 0;

  // Members, and then names, are far apart in memory. A loop for each lets their misses overlap.
  matches_.resize(CountBits(matches));
  auto next = matches_.begin();
  for (const LineageWord& word : matches) {
    word.ForEachSlot([&](QuerySlot slot) { *next++ = {{}, word.row, slot}; });
  }
  for (Match& match : matches_) match.member = plan.member(match.slot);
  results_.results.resize(matches_.size());
  for (const Match& match : matches_) __builtin_prefetch(match.member.query);
  std::ranges::transform(matches_, results_.results.begin(),
                         [this](const Match& match) { return Assign(match); });

  results_.parts.resize(parts_);
  bool failed = false;
  for (size_t part = 0; part < parts_; ++part) {
    const Inputs& inputs = inputs_[part];
    part_of_shape_[inputs.shape] = kNoPart;
    failed |= Compute(plan.shapes()[inputs.shape], batch, inputs, results_.parts[part]);
  }
  if (failed) RemoveFailures(failures);
  return results_;
}

inline ResultBatch::Result Projector::Assign(const Match& match) {
  uint32_t& part = part_of_shape_[match.member.shape];
  if (part == kNoPart) {
    part = parts_++;
    if (inputs_.size() < parts_) inputs_.emplace_back();
    inputs_[part].shape = match.member.shape;
    inputs_[part].rows.clear();
    inputs_[part].parameter_rows.clear();
  }
  Inputs& inputs = inputs_[part];
  if (inputs.rows.empty() || inputs.rows.back() != match.row ||
      inputs.parameter_rows.back() != match.member.parameter_row) {
    inputs.rows.push_back(match.row);
    inputs.parameter_rows.push_back(match.member.parameter_row);
  }
  return {*match.member.query, part, static_cast<uint32_t>(inputs.rows.size() - 1)};
}

bool Projector::Compute(const Shape& shape, const Batch& batch, const Inputs& inputs,
                        ResultBatch::Part& part) {
  part.column_names = shape.column_names;
  part.rows.size = inputs.rows.size();
  part.rows.columns.clear();
  bool failed = false;
  for (size_t i = 0; i < shape.column_names.size(); ++i) {
    const Vector values =
        shape.outputs.Evaluate(i, batch, inputs.rows, inputs.parameter_rows, arena_);
    for (uint32_t row = 0; row < values.size(); ++row) failed |= IsError(values.state(row));
    part.rows.columns.push_back(values);
  }
  return failed;
}

void Projector::RemoveFailures(std::vector<RowFailure>& failures) {
  size_t kept = 0;
  for (size_t i = 0; i < matches_.size(); ++i) {
    const ResultBatch::Result result = results_.results[i];
    RowState worst = RowState::kValue;
    for (const Vector& column : results_.parts[result.part].rows.columns)
      worst = std::max(worst, column.state(result.row));
    if (IsError(worst)) {
      failures.push_back({matches_[i].row, matches_[i].slot, worst});
    } else {
      results_.results[kept++] = result;
    }
  }
  results_.results.resize(kept);
}

}  // namespace weir
