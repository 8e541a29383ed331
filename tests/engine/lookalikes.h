// Crowds a test's queries with copies that have a digit or a quoted letter changed, and so share
// their indexes and state.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "tests/engine/session.h"

namespace weir::testing {

class Lookalikes {
 public:
  explicit Lookalikes(Session& session) : session_(session) {}

  // Adds `count` copies of each query in `lines` that takes one line.
  void Copy(const std::vector<std::string>& lines, size_t count);
  // Adds `count` more copies of the queries so far, and drops a few.
  void Churn(size_t count);
  // Drops the copies that read a query, which would keep it from being dropped or replaced.
  void DropReaders();

  static bool IsOne(const std::string& query) { return query.starts_with("lookalike"); }

 private:
  void Add(std::string select);
  void Drop(const std::vector<std::string>& names);

  Session& session_;
  std::mt19937 random_{1};
  std::vector<std::string> selects_;
  std::vector<std::string> query_names_;
  std::vector<std::string> readers_;
  size_t added_ = 0;
};

}  // namespace weir::testing
