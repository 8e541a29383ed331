// Rows that are read through a shared plan: those of a declared stream, the output of a stateful
// operator, or the result of a query.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "eddy/eddy.h"
#include "queries/shared/row_sample.h"
#include "queries/shared/shared_plan.h"

namespace weir {

class Table;

struct StreamSettings {
  size_t seats = 1;  // Of the threads that may route rows.
  size_t merge_limit = GroupedFilter::kDefaultMergeLimit;
  std::optional<uint64_t> random_route_seed;
  std::vector<uint32_t> probe_order;
};

// It never moves.
struct Stream {
  Stream(StreamDefinition definition, const StreamSettings& settings)
      : definition(std::move(definition)),
        plan(settings.merge_limit),
        eddies_(settings.seats),
        random_route_seed_(settings.random_route_seed) {}

  bool is_declared() const { return node == nullptr && query == nullptr; }
  Eddy& EddyAt(size_t seat) const {
    if (!eddies_[seat]) eddies_[seat] = std::make_unique<Eddy>(plan.filters(), random_route_seed_);
    return *eddies_[seat];
  }

  StreamDefinition definition;
  SharedPlan plan;
  std::shared_ptr<Table> table;  // Its rows, if it is declared as a table.
  // Whose rows these are, unless it is declared.
  OperatorNode* node = nullptr;
  const Query* query = nullptr;
  uint32_t depth = 0;  // The most stateful operators that its rows have been through.
  uint32_t hops = 0;   // And the most queries, since the last of those.
  bool ended = false;  // Its windows have been closed, so it can take no more rows.
  mutable RowSample sample;

 private:
  mutable std::vector<std::unique_ptr<Eddy>> eddies_;
  std::optional<uint64_t> random_route_seed_;
};

// A branch of a UNION ALL, in place.
struct Part {
  Stream* stream = nullptr;
  QuerySlot slot = 0;
  MemberId member = 0;  // Whose rows it reads, if the stream is the output of an operator.
};
using Parts = absl::InlinedVector<Part, 1>;

struct Query {
  // All of its parts agree on what a shape says of the rows. It must have one.
  const Shape& shape() const { return parts.front().stream->plan.ShapeOf(parts.front().slot); }
  bool is_read() const { return result && result->plan.filters().size() > 0; }

  std::string name;
  std::unique_ptr<Stream> result;  // Null until another query names it.
  Parts parts;
};

}  // namespace weir
