// All that the SteMs of one OuterJoin have in common. Its inputs are the left and the right port.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/expressions/template.h"
#include "stems/joins/join_graph.h"

namespace weir {

inline constexpr uint32_t kLeftPort = 0;
inline constexpr uint32_t kRightPort = 1;
inline constexpr std::array kBothPorts = {kLeftPort, kRightPort};
constexpr uint32_t OtherPort(uint32_t port) { return 1 - port; }

class OuterPlan {
 public:
  explicit OuterPlan(const OuterJoin& spec);

  // Either number may be that of one that has gone.
  void AddMember(MemberId member, IntakeId intake, const OuterJoin& spec);
  IntakeId IntakeOf(MemberId member) const { return intake_of_member_[member]; }
  void AddColumn(uint32_t port, Type type) { layouts_[port].types.push_back(type); }
  // How many columns it had at first.
  uint32_t width(uint32_t port) const { return widths_[port]; }

  JoinKind kind() const { return kind_; }
  // Each has one index, on the keys.
  const JoinStem::Layout& layout(uint32_t port) const { return layouts_[port]; }
  bool retracts(uint32_t port) const { return layouts_[port].retracts; }
  bool bounded() const { return layouts_[kLeftPort].time.has_value(); }
  const TimeGaps& GapsOf(IntakeId intake) const { return intakes_[intake].gaps; }

  bool shows_pairs() const { return kind_ == JoinKind::kLeft || kind_ == JoinKind::kFull; }
  // Whether a row of this port comes out by itself, if it has a match or if it has none.
  bool Shows(uint32_t port, bool matched) const;
  // Whether it matters only that the right has some row with a key, and not which or how many.
  bool asks_only_for_key() const { return asks_only_for_key_; }
  // Whether a row of the left has nothing more to learn once it has a match.
  bool first_match_settles() const { return !shows_pairs() && !retracts(kRightPort); }

  // Null if every pair with equal keys matches.
  const Template* condition() const { return always_holds_ ? nullptr : &condition_; }
  // Of the left and then of the right.
  std::span<const uint32_t> condition_columns() const { return condition_columns_; }
  uint32_t ParametersOf(IntakeId intake) const { return intakes_[intake].parameters; }

  static bool IsTrue(const Expr& condition);

 private:
  struct IntakePart {
    bool was_set = false;
    uint32_t parameters = 0;
    TimeGaps gaps;
  };

  JoinKind kind_;
  std::array<JoinStem::Layout, 2> layouts_;
  std::array<uint32_t, 2> widths_{};
  Template condition_;
  std::vector<uint32_t> condition_columns_;
  bool always_holds_;
  bool asks_only_for_key_ = false;
  std::vector<IntakePart> intakes_;
  std::vector<IntakeId> intake_of_member_;
};

}  // namespace weir
