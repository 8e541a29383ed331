#include "queries/bind/stateful/pruning.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "queries/bind/joins/join_pruning.h"
#include "queries/bind/rewriting.h"

namespace weir {
namespace {

using Readers = absl::InlinedVector<Branch*, 2>;
using Marks = absl::InlinedVector<bool, 32>;

// Visits each number of an input column in a part of a spec.
template <typename Part, typename Visitor>
void ForEachInput(Part& part, Visitor visit) {
  if constexpr (requires { part.time.has_value(); }) {
    if (part.time) visit(*part.time);
  } else if constexpr (requires { part.time; }) {
    visit(part.time);
  }
  if constexpr (requires { part.order; }) {
    for (SortKey& key : part.order) visit(key.column);
  }
  if constexpr (std::is_same_v<Part, AggregateCall>) {
    for (uint32_t& argument : part.arguments) visit(argument);
    if (part.filter) visit(*part.filter);
  }
  if constexpr (requires { part.aggregates; }) {
    for (AggregateCall& call : part.aggregates) ForEachInput(call, visit);
  }
  if constexpr (std::is_same_v<Part, Over>) {
    for (OverCall& call : part.calls) ForEachInput(call.call, visit);
  }
}

Marks OutputsRead(const Operation& operation, const Readers& readers) {
  Marks read(operation.output.size());
  const auto mark = [&](uint32_t column) {
    read[column] = true;
    return false;
  };
  for (const Branch* reader : readers) {
    ReadsColumn(*reader->filter, mark);
    for (const ExprPtr& output : reader->outputs) ReadsColumn(*output, mark);
  }
  return read;
}

// Drops from the spec what only gives outputs that are not marked, and marks the outputs that must
// stay all the same. Returns the inputs that are still needed.
template <typename Spec>
Marks PruneSpec(Spec& spec, const OperatorInput& input, Marks& outputs) {
  constexpr bool kGroups = requires { spec.aggregates; };
  const size_t passed = kGroups ? input.keys : input.types.size();
  size_t optional = 0;  // The last outputs, each of which can be left out.
  if constexpr (kGroups) {
    optional = spec.aggregates.size();
    KeepMarked(spec.aggregates, std::span(outputs).last(optional));
  } else if constexpr (std::is_same_v<Spec, Over>) {
    optional = spec.calls.size();
    KeepMarked(spec.calls, std::span(outputs).last(optional));
  } else if constexpr (std::is_same_v<Spec, TopRows>) {
    optional = spec.numbered ? 1 : 0;
    spec.numbered = spec.numbered && outputs.back();
  }
  std::fill(outputs.begin() + passed, outputs.end() - optional, true);

  // Any column may tell two rows apart, whose changes would otherwise cancel.
  Marks inputs(input.types.size(), std::is_same_v<Spec, ChangeLog>);
  ForEachInput(spec, [&](uint32_t column) { inputs[column] = true; });
  for (size_t i = 0; i < passed; ++i) outputs[i] = inputs[i] |= outputs[i] || i < input.keys;
  return inputs;
}

template <typename Spec>
void PruneInputs(Spec& spec, Operation& operation, Marks& outputs, Builder& builder) {
  if constexpr (requires { PruneJoin(spec, operation, outputs, builder); }) {
    PruneJoin(spec, operation, outputs, builder);
  } else {
    const Marks inputs = PruneSpec(spec, operation.input, outputs);
    if (std::ranges::count(inputs, false) == 0) return;
    const std::vector<uint32_t> numbers = Renumbering(inputs);
    ForEachInput(spec, [&](uint32_t& i) { i = numbers[i]; });
    KeepMarked(operation.input.types, inputs);
    for (Branch& branch : operation.branches) KeepMarked(branch.outputs, inputs);
  }
}

void PruneOperation(Operation& operation, const Readers& readers, Builder& builder,
                    TokenIndex token) {
  Marks outputs = OutputsRead(operation, readers);
  std::visit([&](auto& spec) { PruneInputs(spec, operation, outputs, builder); }, operation.spec);
  if (std::ranges::count(outputs, false) == 0) return;

  const std::vector<uint32_t> numbers = Renumbering(outputs);
  std::vector<ExprPtr> columns(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]) columns[i] = MakeColumn(numbers[i], operation.output[i].type);
  }
  KeepMarked(operation.output, outputs);
  KeepMarked(operation.clocks, outputs);
  const auto renumber = [&](ExprPtr& expr) {
    expr = Substitute(expr, Expr::Kind::kColumn, columns, builder, token);
  };
  for (Branch* reader : readers) {
    renumber(reader->filter);
    std::ranges::for_each(reader->outputs, renumber);
  }
}

}  // namespace

std::vector<uint32_t> Renumbering(std::span<const bool> marks) {
  std::vector<uint32_t> numbers(marks.size());
  std::exclusive_scan(marks.begin(), marks.end(), numbers.begin(), uint32_t{0});
  return numbers;
}

void Prune(std::span<Branch> branches, Builder& builder, TokenIndex token) {
  absl::flat_hash_map<const Operation*, Readers> readers;
  const auto note = [&](std::span<Branch> reading) {
    for (Branch& branch : reading) {
      if (branch.operation) readers[branch.operation.get()].push_back(&branch);
    }
  };
  note(branches);
  // An operation is made before all that read it, so from the last back, its readers are final.
  const std::span<const std::shared_ptr<Operation>> operations = builder.operations();
  for (size_t i = operations.size(); i-- > 0;) {
    const auto found = readers.find(operations[i].get());
    if (found == readers.end()) continue;
    PruneOperation(*operations[i], found->second, builder, token);
    note(operations[i]->branches);
  }
}

}  // namespace weir
