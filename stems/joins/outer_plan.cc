#include "stems/joins/outer_plan.h"

#include <numeric>
#include <string>

#include "core/expressions/rewrite.h"

namespace weir {

OuterPlan::OuterPlan(const OuterJoin& spec)
    : kind_(spec.kind),
      condition_({&spec.condition, 1}),
      condition_columns_(ColumnsReadBy({&spec.condition, 1})),
      always_holds_(IsTrue(*spec.condition)) {
  for (const uint32_t port : kBothPorts) {
    const OperatorInput& input = spec.inputs[port];
    std::vector<uint32_t> keys(input.keys);
    std::iota(keys.begin(), keys.end(), 0);
    layouts_[port] = {.types = input.types, .indexes = {keys}, .retracts = input.retracts};
    widths_[port] = input.types.size();
  }
  if (spec.bound) {
    for (const JoinColumn time : {spec.bound->from, spec.bound->to})
      layouts_[time.port].time = time.column;
  }
  asks_only_for_key_ = !shows_pairs() && !bounded() &&
                       (condition_columns_.empty() || condition_columns_.back() < width(kLeftPort));
}

void OuterPlan::AddMember(MemberId member, IntakeId intake, const OuterJoin& spec) {
  if (member >= intake_of_member_.size()) intake_of_member_.resize(member + 1);
  if (intake >= intakes_.size()) intakes_.resize(intake + 1);
  intake_of_member_[member] = intake;
  IntakePart& part = intakes_[intake];
  if (std::exchange(part.was_set, true)) condition_.parameters().Remove(part.parameters);
  std::string form;
  std::vector<Datum> constants;
  Fingerprint(*spec.condition, form, constants);
  part.parameters = condition_.parameters().Add(constants);
  if (spec.bound) part.gaps = TimeGaps(2, {&*spec.bound, 1});
}

bool OuterPlan::Shows(uint32_t port, bool matched) const {
  if (port == kRightPort) return kind_ == JoinKind::kFull && !matched;
  return kind_ == JoinKind::kMark || matched == (kind_ == JoinKind::kSemi);
}

bool OuterPlan::IsTrue(const Expr& condition) {
  return condition.kind == Expr::Kind::kConstant && !condition.value.is_null() &&
         condition.value.As<bool>();
}

}  // namespace weir
