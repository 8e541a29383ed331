// Turns the text of one statement into a plan.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "queries/plan.h"

namespace weir {

class FunctionCatalog;

// The streams that a statement may name.
class StreamNames {
 public:
  virtual ~StreamNames() = default;

  // Null if there is none.
  virtual const StreamDefinition* Find(std::string_view name) = 0;
  // For hints.
  virtual std::vector<std::string_view> List() const = 0;
};

// Used by one thread at a time, and that a long-lived one: libpg_query leaks a key on each.
class Planner {
 public:
  Planner();
  ~Planner();

  // `statement` is one statement with no final semicolon. Throws an Error whose place is in it.
  Plan PlanStatement(std::string_view statement, StreamNames& streams);

  // The functions that statements may call. Planning never changes them; whoever applies plans
  // does.
  FunctionCatalog& functions() { return *functions_; }

 private:
  struct Memory;  // What one statement leaves behind to speed up the next.
  std::unique_ptr<Memory> memory_;
  std::unique_ptr<FunctionCatalog> functions_;
};

}  // namespace weir
