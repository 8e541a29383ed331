// Runs an OuterJoin. One operator serves all conditions that differ only in constants.
#pragma once

#include <memory>

#include "stems/joins/join_operator.h"
#include "stems/joins/join_specs.h"

namespace weir {

// The members of an intake have the same start, condition and bound. Rows go out, and failures are
// reported, under their intake. Columns can be added to the left, and come last in the output.
class OuterJoinOperator : public JoinOperator {
 public:
  static std::unique_ptr<OuterJoinOperator> Make(const OuterJoin& spec);

  // `spec` is like the one that it was made from.
  virtual void AddMember(MemberId member, IntakeId intake, const OuterJoin& spec) = 0;
};

}  // namespace weir
