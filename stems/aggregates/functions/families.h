// The files that define aggregates, and how they describe them.
#pragma once

#include <deque>
#include <vector>

#include "stems/aggregates/aggregate.h"

namespace weir {

inline constexpr Slot kElementSlot{Slot::Kind::kElement};
inline constexpr Slot kArraySlot{Slot::Kind::kArray};
inline constexpr Slot kAnySlot{Slot::Kind::kAny};
template <typename T>
inline constexpr Slot kSlotOf{.type = kTypeIdOf<T>};

class AggregateList {
 public:
  // `traits` gives the fields that AggregateFunction has beyond those of Function.
  void Add(const FunctionDoc& doc, std::vector<Slot> parameters, Slot result,
           const AggregateFunction& traits);

  const std::deque<AggregateFunction>& functions() const { return functions_; }

 private:
  std::deque<AggregateFunction> functions_;
};

void AddCounts(AggregateList& list);
void AddSums(AggregateList& list);
void AddExtremes(AggregateList& list);
void AddVariances(AggregateList& list);
void AddLists(AggregateList& list);
void AddPercentiles(AggregateList& list);
void AddMode(AggregateList& list);
void AddApproximateCount(AggregateList& list);

}  // namespace weir
