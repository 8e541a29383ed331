#include "queries/shared/replacement.h"

#include <fmt/core.h>

#include <algorithm>

#include "queries/shared/identity.h"
#include "queries/shared/upstream.h"

namespace weir {
namespace {

// What in `parts` would break the plans that read `result`, or nothing.
std::string_view Mismatch(const Stream& result, std::span<const Part> parts) {
  if (parts.empty()) return "reads no stream";
  const Shape& shape = parts.front().stream->plan.ShapeOf(parts.front().slot);
  const StreamDefinition& promised = result.definition;
  if (!std::ranges::equal(promised.schema, shape.column_names, {}, &Column::name) ||
      !std::ranges::equal(promised.schema,
                          std::span(shape.outputs.exprs()).first(promised.schema.size()), {},
                          &Column::type, &Expr::type)) {
    return "has other columns";
  }
  if (shape.traits.changes && !promised.traits.changes) return "takes rows back";

  std::string old_clocks;
  std::string new_clocks;
  Identity(old_clocks).Add(promised.traits.clocks);
  Identity(new_clocks).Add(shape.traits.clocks);
  if (!promised.traits.clocks.empty() && old_clocks != new_clocks) return "has another event time";

  const bool longer = std::ranges::any_of(parts, [&](const Part& part) {
    return part.stream->depth > result.depth || part.stream->hops >= result.hops;
  });
  return longer ? "passes its rows through more operators or queries" : "";
}

}  // namespace

std::vector<Epoch> StartsToKeep(const Query& query, const SelectPlan& select, Epoch now) {
  std::vector<Epoch> starts;
  if (query.parts.empty() || !query.shape().traits.changes || !select.traits.changes) return starts;
  WalkUpstream(query.parts, Reach::kOwnPlan, [&](const Part& part, bool /*first*/) {
    if (part.stream->node == nullptr || part.stream->node->expander) return;
    const Epoch start = part.stream->node->members[part.member].start;
    if (start < now && std::ranges::count(starts, start) == 0) starts.push_back(start);
  });
  return starts;
}

void CheckReplacement(const Query& query, std::span<const Part> parts, bool lacks_earlier_rows) {
  if (query.result && Reads(parts, *query.result, Reach::kThroughQueries)) {
    throw Error(sqlstate::kInvalidDefinition,
                fmt::format("query \"{}\" would read its own result", query.name));
  }
  if (const auto mismatch = query.is_read() ? Mismatch(*query.result, parts) : "";
      !mismatch.empty()) {
    throw Error(sqlstate::kDependentObjects,
                fmt::format("other queries read query \"{}\", and its replacement {}", query.name,
                            mismatch))
        .Hint("drop it with CASCADE, and create it and them again");
  }
  if (lacks_earlier_rows) {
    throw Error(sqlstate::kNotInPrerequisiteState,
                fmt::format("the replacement of query \"{}\" needs rows that are no longer held",
                            query.name))
        .Hint(
            "a replacement can change what is done with the aggregates or ranked rows, as HAVING "
            "does; to start afresh, drop the query and create it again");
  }
}

}  // namespace weir
