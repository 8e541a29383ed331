// Adds up the changes of changing results, for the formats that show rows and not changes.
//
// Workers pack each change, so that the one thread that prints has only to look it up. The changes
// travel in the same string as the finished lines of the other queries.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/columns/results.h"
#include "egress/row_bag.h"

namespace weir {

// Appends what CurrentResults reads, for one batch.
class ChangeWriter {
 public:
  ChangeWriter(const ResultBatch& batch, std::string& out)
      : batch_(batch), out_(out), described_(batch.parts.size()) {}

  void WriteLines(std::string_view lines);
  void WriteChange(const ResultBatch::Result& result);
  // Call this when `out` has been emptied.
  void StartOver() { described_.assign(described_.size(), false); }

 private:
  const ResultBatch& batch_;
  std::string& out_;
  std::vector<bool> described_;  // For each part.
  std::string scratch_;
};

class CurrentResults {
 public:
  struct Result {
    std::string query;
    RowBag rows;
  };
  // The results that have the same column names.
  struct Table {
    std::span<const std::string> column_names;
    std::vector<const Result*> results;
  };

  // Takes in the changes, and returns the lines that came with them.
  std::string Apply(std::string_view encoded);
  // Every query that has ever had a row, by name, with q9 before q10. Valid until the next Apply.
  std::vector<Table> Tables() const;

 private:
  // The results whose rows are packed and sorted alike.
  struct Form {
    explicit Form(std::string_view description);

    std::vector<std::string> column_names;
    std::vector<TypeId> types;
    std::vector<SortKey> order;
    absl::flat_hash_map<std::string, Result> results;
  };

  absl::node_hash_map<std::string, Form> forms_;  // By their descriptions.
};

}  // namespace weir
