#include "queries/shared/shared_plan.h"

namespace weir {

QuerySlot SharedPlan::Add(const std::string& query, std::span<const std::string> column_names,
                          const Branch& branch) {
  fingerprint_.clear();
  constants_.clear();
  for (size_t i = 0; i < branch.outputs.size(); ++i) {
    fingerprint_.append(column_names[i]).push_back('\0');
    Fingerprint(*branch.outputs[i], fingerprint_, constants_);
  }
  const QuerySlot slot = filters_.Add(branch.filter);
  const ShapeId shape = shapes_.Acquire(fingerprint_, [&] {
    return Shape{{column_names.begin(), column_names.end()}, Template(branch.outputs)};
  });
  if (slot >= members_.size()) members_.resize(slot + 1);
  members_[slot] = {&query, shape, shapes_[shape].outputs.parameters().Add(constants_)};
  return slot;
}

void SharedPlan::Drop(QuerySlot slot) {
  const Member member = std::exchange(members_[slot], {});
  filters_.Drop(slot);
  shapes_[member.shape].outputs.parameters().Remove(member.parameter_row);
  shapes_.Release(member.shape);
}

}  // namespace weir
