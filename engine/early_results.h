// The results that statements give before there is a printer, which needs to know every query.
#pragma once

#include <absl/container/node_hash_set.h>

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "core/columns/results.h"
#include "egress/printer.h"

namespace weir {

class EarlyResults {
 public:
  // Copies all that they view, since their queries may be dropped.
  void Add(const ResultBatch& results);
  void AddColumnsTo(ResultColumns& columns) const;
  void PrintTo(Printer& printer) const;

 private:
  Arena arena_;
  absl::node_hash_set<std::string> queries_;
  std::set<std::vector<std::string>> column_names_;
  std::deque<ResultBatch> steps_;
  bool changes_ = false;
};

}  // namespace weir
