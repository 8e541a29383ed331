// Adds up the changes of changing results, for the formats that show rows and not changes.
//
// Workers pack each change, so that the one thread that prints has only to look it up. The changes
// travel in the same string as the finished lines of the other queries.
#pragma once

#include <absl/container/node_hash_map.h>

#include <atomic>
#include <mutex>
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

// One thread at a time may change it, while any others read.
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
  // For a query that has failed, whose rows would pass for its answer.
  void Forget(std::string_view query);

  // Shows every query that has ever had a row, by name, with q9 before q10. Changes wait meanwhile.
  void Read(absl::FunctionRef<void(std::span<const Table>)> read) const;
  // Grows whenever the rows may have changed.
  uint64_t version() const { return version_; }

  size_t bytes() const { return bytes_; }
  size_t BytesOf(std::string_view query) const;

 private:
  // How rows are packed and sorted.
  struct Form {
    explicit Form(std::string_view description);

    std::vector<std::string> column_names;
    std::vector<TypeId> types;
    std::vector<SortKey> order;
  };
  struct FormResult : Result {
    const Form* form;
  };

  RowBag& RowsOf(std::string_view query, const Form& form);

  mutable std::mutex mutex_;
  absl::node_hash_map<std::string, Form> forms_;  // By their descriptions.
  // By query. One that has been replaced may have rows of several forms.
  absl::node_hash_map<std::string, std::vector<FormResult>> results_;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace weir
