// A SELECT that is bound, for another to read.
#pragma once

#include <absl/container/inlined_vector.h>

#include <string>
#include <vector>

#include "queries/parse/tokens.h"
#include "queries/plan.h"

namespace weir {

struct Relation {
  // Forgets the order, and the outputs that were there only for it.
  void DropOrder() {
    order.clear();
    for (Branch& branch : branches) branch.outputs.resize(names.size());
  }

  std::vector<std::string> names;
  absl::InlinedVector<TokenIndex, 8> tokens;  // Where each column is written.
  // A literal output may still be of unknown type, for a UNION to decide. After the named outputs
  // come any others that `order` needs.
  std::vector<Branch> branches;
  // Nothing has sorted the rows so yet: that is left to a reader whose answer would show it.
  std::vector<SortKey> order;
  bool ignores_case = false;  // It reads a stream that was inferred from a file.
};

}  // namespace weir
