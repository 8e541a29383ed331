// Aggregates that are kept up to date for many queries at once, where few pass their HAVING: alerts
// that fire and resolve. It does the work of RunningGroups, or of an Expiry and RunningGroups.
//
// An intake is a cell: queries that started together, and whose filters are the same but for the
// constant of one range, share it, whatever their ages, aggregates and HAVING. A member sleeps, and
// has no state of its own, for as long as cheap bounds show that nobody wants its row.
#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "stems/specs.h"
#include "stems/windows/window_operator.h"

namespace weir {

struct MonitorMember {
  using Range = WindowMember::Range;
  using Guard = WindowMember::Guard;
  // As in Expiry. It is not negative.
  struct Age {
    bool operator==(const Age&) const = default;

    int64_t micros = 0;
    bool inclusive = false;
  };
  // What one reader wants of a member.
  struct Demand {
    std::optional<Guard> guard;
    // Whether it sees no more of the aggregates than which side of the guard they are on.
    bool sees_only_guard = false;
  };

  IntakeId intake = 0;
  Age age;  // Means nothing if the input has no time.
  absl::InlinedVector<uint32_t, 4> aggregates;
  // All members of an intake have one or none, and theirs differ only in the constant. No two
  // constants that differ are the same as doubles, unless they are integers.
  std::optional<Range> range;
  // The same for two members only if the state that is kept for one would serve the other.
  std::string needs;
};

// Input: the keys, whose types have KeyIsExact; the time, if rows expire; then columns of fixed
// width. No row is taken back. If rows do not expire, aggregates are light and ignore order.
// Output: the keys, then every aggregate that has been added, of which a row has only those of its
// member. It changes. Only what some demand asks for is sure to be emitted.
class MonitorOperator : public Operator {
 public:
  static std::unique_ptr<MonitorOperator> Make(const OperatorInput& input, bool rows_expire);

  // These four are as in WindowOperator.
  virtual void AddColumn(Type type) = 0;
  virtual void AddAggregate(const AggregateCall& call) = 0;
  virtual void DropMember(MemberId id) = 0;
  virtual void Settle() = 0;

  // Whether a member of the intake has these needs. Another that has them may be added at any time.
  virtual bool Serves(IntakeId intake, std::string_view needs) const = 0;
  virtual void AddMember(MemberId id, const MonitorMember& member) = 0;
  // A new member must get one. It stands for as long as the member does. `under_way` says that a
  // step has run since the intake was added.
  virtual void AddDemand(MemberId id, const MonitorMember::Demand& demand, bool under_way) = 0;
};

}  // namespace weir
