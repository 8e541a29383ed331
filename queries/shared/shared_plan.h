// All the queries on one stream, as data.
//
// A query is a slot. Its filter is in the stream's grouped filter. Everything else about it is a
// shape, shared with every query that differs only in its filter and constants, and a row of those
// constants.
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

using ShapeId = uint32_t;

struct Shape {
  std::vector<std::string> column_names;
  Template outputs;
};

// Any number of workers may read it, while nobody changes it.
class SharedPlan {
 public:
  struct Member {
    const std::string* query = nullptr;
    ShapeId shape = 0;
    uint32_t parameter_row = 0;
  };

  explicit SharedPlan(size_t merge_limit) : filters_(merge_limit) {}

  // `query` is its name, which must stay where it is until the slot is dropped.
  QuerySlot Add(const std::string& query, std::span<const std::string> column_names,
                const Branch& branch);
  void Drop(QuerySlot slot);

  const Member& member(QuerySlot slot) const { return members_[slot]; }
  const InternTable<Shape>& shapes() const { return shapes_; }
  GroupedFilter& filters() { return filters_; }
  const GroupedFilter& filters() const { return filters_; }

 private:
  GroupedFilter filters_;
  InternTable<Shape> shapes_;
  std::vector<Member> members_;

  std::string fingerprint_;
  std::vector<Datum> constants_;
};

}  // namespace weir
