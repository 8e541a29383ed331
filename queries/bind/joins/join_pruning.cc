#include "queries/bind/joins/join_pruning.h"

#include <algorithm>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/operations.h"
#include "queries/bind/stateful/pruning.h"

namespace weir {
namespace {

// The columns of all inputs are numbered in turn, as they are in a condition and in the output.
class InputPruner {
 public:
  // The output begins with the first `shown` inputs.
  InputPruner(std::span<OperatorInput> inputs, size_t shown, std::span<bool> outputs)
      : inputs_(inputs) {
    for (const OperatorInput& input : inputs) {
      offsets_.push_back(kept_.size());
      for (uint32_t i = 0; i < input.types.size(); ++i) kept_.push_back(i < input.keys);
    }
    offsets_.push_back(kept_.size());
    outputs_ = outputs.first(offsets_[shown]);
    for (size_t i = 0; i < outputs_.size(); ++i) kept_[i] |= outputs_[i];
  }

  void Keep(uint32_t port, uint32_t& column) {
    kept_[offsets_[port] + column] = true;
    references_.emplace_back(port, &column);
  }
  void Keep(TimeBound& bound) {
    Keep(bound.from.port, bound.from.column);
    Keep(bound.to.port, bound.to.column);
  }

  // The condition may be null, and may read further columns after those of the inputs.
  void Finish(Operation& operation, ExprPtr& condition, Builder& builder) {
    const auto keep = [&](uint32_t column) {
      if (column < kept_.size()) kept_[column] = true;
      return false;
    };
    if (condition) ReadsColumn(*condition, keep);
    std::ranges::copy(std::span(kept_).first(outputs_.size()), outputs_.begin());
    const auto dropped = static_cast<uint32_t>(std::ranges::count(kept_, false));
    if (dropped == 0) return;

    std::vector<uint32_t> numbers = Renumbering(kept_);
    for (const auto& [port, column] : references_) {
      *column = numbers[offsets_[port] + *column] - numbers[offsets_[port]];
    }
    const auto renumber = [&](const ExprPtr& part) -> ExprPtr {
      if (part->kind != Expr::Kind::kColumn) return nullptr;
      return MakeColumn(part->index < kept_.size() ? numbers[part->index] : part->index - dropped,
                        part->type);
    };
    if (condition) condition = Rewrite(condition, renumber, builder, 0);
    for (Branch& branch : operation.branches) KeepMarked(branch.outputs, KeptOf(branch.port));
    for (uint32_t port = 0; port < inputs_.size(); ++port)
      KeepMarked(inputs_[port].types, KeptOf(port));
    operation.input.types = inputs_.front().types;
  }

 private:
  std::span<const bool> KeptOf(uint32_t port) const {
    return std::span(kept_).subspan(offsets_[port]);
  }

  std::span<OperatorInput> inputs_;
  std::span<bool> outputs_;
  absl::InlinedVector<uint32_t, 4> offsets_;
  absl::InlinedVector<bool, 32> kept_;
  absl::InlinedVector<std::pair<uint32_t, uint32_t*>, 4> references_;
};

}  // namespace

void PruneJoin(InnerJoin& spec, Operation& operation, std::span<bool> outputs, Builder& builder) {
  InputPruner pruner(spec.inputs, spec.inputs.size(), outputs);
  for (std::vector<JoinColumn>& equal : spec.equalities) {
    for (JoinColumn& column : equal) pruner.Keep(column.port, column.column);
  }
  for (TimeBound& bound : spec.bounds) pruner.Keep(bound);
  ExprPtr none;
  pruner.Finish(operation, none, builder);
}

void PruneJoin(OuterJoin& spec, Operation& operation, std::span<bool> outputs, Builder& builder) {
  if (spec.kind == JoinKind::kMark) outputs.back() = true;
  InputPruner pruner(spec.inputs, ShowsRight(spec.kind) ? 2 : 1, outputs);
  if (spec.bound) pruner.Keep(*spec.bound);
  pruner.Finish(operation, spec.condition, builder);
}

void PruneJoin(TableLookup& spec, Operation& operation, std::span<bool> outputs, Builder& builder) {
  if (spec.kind == JoinKind::kMark) outputs.back() = true;
  KeepMarked(spec.columns, outputs.last(spec.columns.size()));
  InputPruner({&operation.input, 1}, 1, outputs).Finish(operation, spec.condition, builder);
}

void PruneJoin(Unnest& spec, Operation& operation, std::span<bool> outputs, Builder& builder) {
  std::ranges::fill(outputs.last(spec.arrays.size() + 1), true);
  InputPruner pruner({&operation.input, 1}, 1, outputs);
  for (uint32_t& array : spec.arrays) pruner.Keep(0, array);
  pruner.Finish(operation, spec.condition, builder);
}

}  // namespace weir
