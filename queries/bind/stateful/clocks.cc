#include "queries/bind/stateful/clocks.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

namespace weir {
namespace {

using enum Clock::Kind;

bool IsTimestamp(Type type) {
  return type.id == TypeId::kTimestamp || type.id == TypeId::kTimestampTz;
}

bool BranchChanges(const Branch& branch) {
  if (branch.operation) return branch.operation->changes;
  return branch.stream != nullptr && branch.stream->traits.changes;
}

// Separate operations on one input make clocks that are equal within this many levels. Below that
// they share their inputs, and a search could take exponential time.
constexpr int kLevelsCompared = 3;
// Past this many, a UNION ALL no longer seeks out equal clocks. That costs only a longer list.
constexpr size_t kMostCompared = 16;

bool SameWindowAndInputs(const Clock& a, const Clock& b, int levels);

bool SameClock(const ClockPtr& a, const ClockPtr& b, int levels) {
  return a == b || (levels > 0 && a->kind == b->kind && a->stream == b->stream &&
                    a->micros == b->micros && SameWindowAndInputs(*a, *b, levels));
}

bool SameWindowAndInputs(const Clock& a, const Clock& b, int levels) {
  const auto same = [&](const ClockPtr& x, const ClockPtr& y) {
    return SameClock(x, y, levels - 1);
  };
  return a.window.has_value() == b.window.has_value() &&
         std::ranges::equal(a.inputs, b.inputs, same) &&
         (!a.window || a.window->ToString() == b.window->ToString());
}

// Leaves no kLeast among the inputs of another, and no clock there twice.
void AddToLeast(const ClockPtr& clock, std::vector<ClockPtr>& inputs,
                absl::flat_hash_set<const Clock*>& seen) {
  if (!seen.insert(clock.get()).second) return;
  if (clock->kind == kLeast) {
    for (const ClockPtr& input : clock->inputs) AddToLeast(input, inputs, seen);
    return;
  }
  const auto same = [&](const ClockPtr& other) { return SameClock(clock, other, kLevelsCompared); };
  if (std::ranges::none_of(std::span(inputs).first(std::min(inputs.size(), kMostCompared)), same)) {
    inputs.push_back(clock);
  }
}

}  // namespace

bool Changes(std::span<const Branch> branches) {
  return std::ranges::any_of(branches, BranchChanges);
}

const Expr& WithoutTimeCasts(const Expr& time) {
  const auto keeps_values = [](const Expr& cast) {
    if (cast.arguments.size() != 1 || !IsTimestamp(cast.type) ||
        cast.type.modifier != Type::kNoModifier)
      return false;
    const Type source = cast.arguments.front()->type;
    // A UNION drops a modifier with a COALESCE of one argument.
    return (cast.kind == Expr::Kind::kCoalesce || cast.IsCallOf("::")) &&
           (IsTimestamp(source) || source.id == TypeId::kDate);
  };
  const Expr* inner = &time;
  while (keeps_values(*inner)) inner = inner->arguments.front().get();
  return *inner;
}

ClockPtr ClockIn(const Branch& branch, const Expr& time) {
  const Expr& column = WithoutTimeCasts(time);
  if (column.kind != Expr::Kind::kColumn || !branch.has_input()) return nullptr;
  const std::vector<ClockPtr>& clocks =
      branch.operation ? branch.operation->clocks : branch.stream->traits.clocks;
  return clocks.empty() ? nullptr : clocks[column.index];
}

ClockPtr ClockOfOutput(std::span<const Branch> branches, uint32_t output) {
  if (branches.size() == 1) return ClockIn(branches.front(), *branches.front().outputs[output]);
  std::vector<ClockPtr> clocks;
  for (const Branch& branch : branches) {
    if (!clocks.emplace_back(ClockIn(branch, *branch.outputs[output]))) return nullptr;
  }
  return LeastOf(clocks);
}

ClockPtr LeastOf(std::span<const ClockPtr> clocks) {
  if (std::ranges::count(clocks, clocks.front()) == std::ssize(clocks)) return clocks.front();
  std::vector<ClockPtr> inputs;
  absl::flat_hash_set<const Clock*> seen;
  for (const ClockPtr& clock : clocks) AddToLeast(clock, inputs, seen);
  if (inputs.size() == 1) return inputs.front();
  return std::make_shared<Clock>(Clock{.kind = kLeast, .inputs = std::move(inputs)});
}

std::vector<ClockPtr> ClocksOf(std::span<const Branch> branches) {
  std::vector<ClockPtr> clocks;
  const size_t outputs = branches.front().outputs.size();
  for (uint32_t i = 0; i < outputs; ++i) {
    if (ClockPtr clock = ClockOfOutput(branches, i)) {
      clocks.resize(outputs);
      clocks[i] = std::move(clock);
    }
  }
  return clocks;
}

bool IsOfBound(const ClockPtr& clock) {
  if (!clock) return false;
  if (clock->kind == kLeast) return std::ranges::all_of(clock->inputs, IsOfBound);
  return clock->kind == kWindowStart || clock->kind == kWindowEnd || clock->kind == kPast;
}

bool AreOfSameWindows(const ClockPtr& a, const ClockPtr& b) {
  return a && b && a->window && SameWindowAndInputs(*a, *b, kLevelsCompared);
}

}  // namespace weir
