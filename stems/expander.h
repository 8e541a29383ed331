// An operator that turns each row into any number of rows, and keeps nothing of them. It needs no
// exchange: it runs at once, on the thread that has the rows.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

#include "stems/operator.h"

namespace weir {

// Changes only between steps. During steps, any number of threads use it, each from its own seat.
class Expander {
 public:
  // As Emit. Row i comes from row sources[i] of the input, which never decreases, and the caller
  // gives it that row's member and diff.
  using Output = absl::FunctionRef<void(const Batch& rows, RowIndexes sources)>;

  virtual ~Expander() = default;

  // `output` never calls this same expander.
  virtual void Expand(const Changes& input, size_t seat, Output output, Fail fail) const = 0;

  // Asked after Expand: whether it would run faster after a Refresh, which is for between steps.
  virtual bool IsStale() const { return false; }
  virtual void Refresh() {}
};

}  // namespace weir
