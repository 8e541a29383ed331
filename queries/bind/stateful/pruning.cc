#include "queries/bind/stateful/pruning.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "queries/bind/rewriting.h"

namespace weir {
namespace {

using Readers = absl::InlinedVector<Branch*, 2>;
using Marks = absl::InlinedVector<bool, 32>;

template <typename T>
void KeepMarked(std::vector<T>& items, std::span<const bool> marks) {
  size_t kept = 0;
  for (size_t i = 0; i < items.size(); ++i) {
    if (marks[i]) std::swap(items[kept++], items[i]);
  }
  items.erase(items.begin() + static_cast<ptrdiff_t>(kept), items.end());
}

// The number that each column has once only those that are marked are left.
std::vector<uint32_t> Renumbering(const Marks& marks) {
  std::vector<uint32_t> numbers(marks.size());
  std::exclusive_scan(marks.begin(), marks.end(), numbers.begin(), uint32_t{0});
  return numbers;
}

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

void PruneOperation(Operation& operation, const Readers& readers, Builder& builder,
                    TokenIndex token) {
  Marks outputs = OutputsRead(operation, readers);
  const Marks inputs = std::visit(
      [&](auto& spec) { return PruneSpec(spec, operation.input, outputs); }, operation.spec);

  if (std::ranges::count(inputs, false) > 0) {
    const std::vector<uint32_t> numbers = Renumbering(inputs);
    std::visit([&](auto& spec) { ForEachInput(spec, [&](uint32_t& i) { i = numbers[i]; }); },
               operation.spec);
    KeepMarked(operation.input.types, inputs);
    for (Branch& branch : operation.branches) KeepMarked(branch.outputs, inputs);
  }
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
