#include "stems/joins/join_members.h"

#include <utility>

namespace weir {
namespace {

// Returns whether that was the last.
template <typename T>
bool Uncount(absl::btree_map<T, uint32_t>& counts, T value) {
  const auto found = counts.find(value);
  if (--found->second > 0) return false;
  counts.erase(found);
  return true;
}

}  // namespace

void JoinMembers::Add(MemberId member, IntakeId intake, uint64_t start,
                      std::span<const TimeBound> bounds) {
  if (member >= members_.size()) members_.resize(member + 1);
  if (intake >= intakes_.size()) intakes_.resize(intake + 1);
  members_[member] = {intake, start, {bounds.begin(), bounds.end()}};
  IntakeNeeds& needs = intakes_[intake];
  ++needs.starts[start];
  needs.lows.resize(bounds.size());
  needs.highs.resize(bounds.size());
  bool has_new_limit = false;
  for (size_t i = 0; i < bounds.size(); ++i) {
    has_new_limit |= ++needs.lows[i][bounds[i].low] == 1;
    has_new_limit |= ++needs.highs[i][bounds[i].high] == 1;
  }
  if (has_new_limit) UpdateGaps(needs, members_[member].bounds);
}

void JoinMembers::Drop(MemberId member) {
  const MemberNeeds dropped = std::exchange(members_[member], {});
  IntakeNeeds& needs = intakes_[dropped.intake];
  Uncount(needs.starts, dropped.start);
  if (needs.starts.empty()) {
    needs = {};
    return;
  }
  if (StartOf(dropped.intake) > dropped.start) ++later_starts_;
  bool lost_limit = false;
  for (size_t i = 0; i < dropped.bounds.size(); ++i) {
    lost_limit |= Uncount(needs.lows[i], dropped.bounds[i].low);
    lost_limit |= Uncount(needs.highs[i], dropped.bounds[i].high);
  }
  if (lost_limit && UpdateGaps(needs, dropped.bounds)) ++narrowings_;
}

bool JoinMembers::UpdateGaps(IntakeNeeds& needs, std::vector<TimeBound> bounds) const {
  for (size_t i = 0; i < bounds.size(); ++i) {
    bounds[i].low = needs.lows[i].begin()->first;
    bounds[i].high = needs.highs[i].rbegin()->first;
  }
  const TimeGaps before = std::exchange(needs.gaps, TimeGaps(ports_, bounds));
  return before != needs.gaps;
}

}  // namespace weir
