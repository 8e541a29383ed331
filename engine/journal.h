// All that a host must keep to bring an engine back: every change to the catalog, a snapshot, and
// the arrivals and changes to tables since that snapshot.
#pragma once

#include <string>
#include <vector>

#include "engine/time/arrival.h"
#include "queries/shared/node.h"

namespace weir {

// What happened to the catalog at one point between two steps.
struct CatalogChange {
  bool empty() const { return statements.empty() && failed_queries.empty(); }

  struct Statement {
    std::string text;
    bool refused = false;  // It failed, but only after it had been given numbers in the plan.
  };

  Epoch epoch = 0;
  std::string time;  // That the streams had come to, which decides where new queries start.
  std::vector<Statement> statements;        // All but those about sources and rows.
  std::vector<std::string> failed_queries;  // For want of memory.
};

// An INSERT, UPDATE, DELETE or TRUNCATE that succeeded.
struct TableChange {
  std::string statement;
  int64_t clock = 0;
};

// It is called by one thread at a time, in the order in which things take effect.
class Journal {
 public:
  virtual ~Journal() = default;

  virtual void Record(const CatalogChange& change) = 0;
  virtual void Record(const Arrival& arrival) = 0;
  virtual void Record(const TableChange& change) = 0;
};

}  // namespace weir
