// All that reads one stream, as data.
//
// A reader is a slot. Its filter is in the stream's grouped filter. Everything else about it is a
// shape, shared with every reader that differs only in its filter and constants, and a row of those
// constants. Its rows go to a query's result, or to an intake of a stateful operator.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/expressions/template.h"
#include "core/intern_table.h"
#include "eddy/grouped_filter.h"
#include "queries/plan.h"

namespace weir {

struct OperatorNode;
struct Query;
using ShapeId = uint32_t;

struct Shape {
  Template outputs;
  const OperatorNode* node =
      nullptr;  // If its rows go to an operator. Otherwise the rest describes them.
  uint32_t port = 0;
  std::vector<std::string> column_names;
  Traits traits;
  std::vector<SortKey> order;
  bool netted = false;  // No two of a step's changes can cancel.
};

// Any number of workers may read it, while nobody changes it.
class SharedPlan {
 public:
  // The shape says which of the two it is.
  union Destination {
    const Query* query;
    IntakeId intake;
  };
  struct Reader {
    Destination destination{};
    ShapeId shape = 0;
    uint32_t parameter_row = 0;
  };

  explicit SharedPlan(size_t merge_limit) : filters_(merge_limit) {}

  // A branch of `select`, rewritten for this stream's columns.
  QuerySlot Add(const Query& query, const SelectPlan& select, bool netted, const ExprPtr& filter,
                std::span<const ExprPtr> outputs);
  QuerySlot Add(const OperatorNode& node, IntakeId intake, uint32_t port, const ExprPtr& filter,
                std::span<const ExprPtr> outputs);
  void Drop(QuerySlot slot);

  const Reader& reader(QuerySlot slot) const { return readers_[slot]; }
  Shape& ShapeOf(QuerySlot slot) { return shapes_[readers_[slot].shape]; }
  const Shape& ShapeOf(QuerySlot slot) const { return shapes_[readers_[slot].shape]; }
  const InternTable<Shape>& shapes() const { return shapes_; }
  GroupedFilter& filters() { return filters_; }
  const GroupedFilter& filters() const { return filters_; }

 private:
  // `fingerprint_` has what sets the shape apart, besides its outputs.
  QuerySlot Add(Destination destination, const ExprPtr& filter, std::span<const ExprPtr> outputs,
                absl::FunctionRef<Shape()> make_shape);

  GroupedFilter filters_;
  InternTable<Shape> shapes_;
  std::vector<Reader> readers_;

  std::string fingerprint_;
  std::vector<Datum> constants_;
};

}  // namespace weir
