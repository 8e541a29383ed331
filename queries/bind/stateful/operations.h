// Makes operations, and works out what follows from each one's spec: its output and its clocks.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/plan.h"

namespace weir {

// The outputs of `branches` are its input, of which the first `keys` are the key. Throws past the
// limits on size.
std::shared_ptr<const Operation> MakeOperation(std::vector<Branch> branches, uint32_t keys,
                                               OperatorSpec spec, Builder& builder,
                                               TokenIndex token);

// The same for a lookup in a table with these columns.
std::shared_ptr<const Operation> MakeLookup(std::vector<Branch> branches, TableLookup spec,
                                            const Schema& table, Builder& builder,
                                            TokenIndex token);

// The branches of an operation are in the order of their ports.
std::span<const Branch> BranchesOf(const Operation& operation, uint32_t port);
// Whether the output of such a join has the columns of the right.
inline bool ShowsRight(JoinKind kind) {
  return kind == JoinKind::kInner || kind == JoinKind::kLeft || kind == JoinKind::kFull;
}

// Whoever takes a plan may walk a shared subtree or operation each time that it appears.
PlanExtent ExtentOf(std::span<const Branch> branches);
void CheckExtent(const PlanExtent& extent, Place place);

// Whether a call's result depends on its frame; on rows after the current one and its peers; and
// on the whole of its partition.
bool ReadsFrame(const OverCall& call);
bool LooksAhead(const OverCall& call);
bool NeedsWholePartition(const OverCall& call);

}  // namespace weir
