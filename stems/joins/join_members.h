// What the members of each intake of a join need between them: the widest bounds, and the rows
// since the earliest start.
#pragma once

#include <absl/container/btree_map.h>

#include <cstdint>
#include <span>
#include <vector>

#include "stems/joins/join_graph.h"

namespace weir {

// Adding or dropping a member takes logarithmic time.
class JoinMembers {
 public:
  explicit JoinMembers(uint32_t ports) : ports_(ports) {}

  // All members have bounds on the same columns, in the same order.
  void Add(MemberId member, IntakeId intake, uint64_t start, std::span<const TimeBound> bounds);
  void Drop(MemberId member);

  IntakeId IntakeOf(MemberId member) const { return members_[member].intake; }
  // These two are for an intake that has members.
  const TimeGaps& GapsOf(IntakeId intake) const { return intakes_[intake].gaps; }
  uint64_t StartOf(IntakeId intake) const { return intakes_[intake].starts.begin()->first; }

  // How often an intake has come to need less than it did: of time, and of early steps.
  uint64_t narrowings() const { return narrowings_; }
  uint64_t later_starts() const { return later_starts_; }

 private:
  template <typename T>
  using Counts = absl::btree_map<T, uint32_t>;
  struct MemberNeeds {
    IntakeId intake = 0;
    uint64_t start = 0;
    std::vector<TimeBound> bounds;
  };
  struct IntakeNeeds {
    Counts<uint64_t> starts;
    std::vector<Counts<int64_t>> lows;  // By bound.
    std::vector<Counts<int64_t>> highs;
    TimeGaps gaps;
  };

  // Returns whether they have changed.
  bool UpdateGaps(IntakeNeeds& needs, std::vector<TimeBound> bounds) const;

  uint32_t ports_;
  std::vector<MemberNeeds> members_;
  std::vector<IntakeNeeds> intakes_;
  uint64_t narrowings_ = 0;
  uint64_t later_starts_ = 0;
};

}  // namespace weir
