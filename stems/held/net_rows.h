// Changes of packed rows, collected so that an addition and a retraction of one row cancel out.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "stems/held/row_log.h"
#include "stems/operator.h"

namespace weir {

class NetRows {
 public:
  void Add(MemberId owner, std::string_view row, int diff) { log_.Append(row, {owner, diff}); }
  void Add(const Changes& changes);

  // Calls visit(owner, row, diff) for each change that remains, retractions first and otherwise in
  // the order of arrival. It is then empty.
  void Drain(absl::FunctionRef<void(MemberId, std::string_view, int)> visit);

  size_t bytes() const { return log_.bytes(); }

 private:
  struct Change {
    MemberId owner;
    int32_t diff;
  };

  void Net();

  RowLog<Change> log_;
};

}  // namespace weir
