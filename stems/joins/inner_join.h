// Runs an InnerJoin. Its SteMs hold only the rows of the inputs, so the order in which they are
// probed can change from one batch to the next. That changes neither the output nor its order.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "stems/joins/join_operator.h"
#include "stems/joins/join_specs.h"
#include "stems/joins/probe_policy.h"

namespace weir {

// Rows go out under their intake, once for all of its members, within the widest of their bounds.
// Output: all columns of each input in turn; as bigints, the earliest step of the combination's
// rows and the gap that each bound limits; and then the columns that were added.
class InnerJoinOperator : public JoinOperator {
 public:
  // The `low` and `high` of the bounds are per member.
  static std::unique_ptr<InnerJoinOperator> Make(const InnerJoin& spec,
                                                 const ProbeSettings& settings);

  // The member has no use for rows of steps before `start`.
  virtual void AddMember(MemberId member, IntakeId intake, uint64_t start,
                         std::span<const TimeBound> bounds) = 0;
};

}  // namespace weir
