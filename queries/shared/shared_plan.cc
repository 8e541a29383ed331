#include "queries/shared/shared_plan.h"

#include <utility>

#include "queries/shared/identity.h"

namespace weir {

QuerySlot SharedPlan::Add(const Query& query, const SelectPlan& select, bool netted,
                          const ExprPtr& filter, std::span<const ExprPtr> outputs) {
  fingerprint_.assign(1, netted ? 'n' : 'q');
  Identity identity(fingerprint_);
  identity.Add(select.column_names, select.traits, select.order);
  return Add({.query = &query}, filter, outputs, [&] {
    return Shape{Template(outputs), nullptr,      0,     select.column_names,
                 select.traits,     select.order, netted};
  });
}

QuerySlot SharedPlan::Add(const OperatorNode& node, IntakeId intake, uint32_t port,
                          const ExprPtr& filter, std::span<const ExprPtr> outputs) {
  fingerprint_.assign(1, 'i');
  Identity(fingerprint_).Add(&node, port);
  return Add({.intake = intake}, filter, outputs,
             [&] { return Shape{Template(outputs), &node, port}; });
}

QuerySlot SharedPlan::Add(Destination destination, const ExprPtr& filter,
                          std::span<const ExprPtr> outputs, absl::FunctionRef<Shape()> make_shape) {
  constants_.clear();
  for (const ExprPtr& output : outputs) Fingerprint(*output, fingerprint_, constants_);

  const QuerySlot slot = filters_.Add(filter);
  const ShapeId shape = shapes_.Acquire(fingerprint_, make_shape);
  if (slot >= readers_.size()) readers_.resize(slot + 1);
  readers_[slot] = {destination, shape, shapes_[shape].outputs.parameters().Add(constants_)};
  return slot;
}

void SharedPlan::Drop(QuerySlot slot) {
  const Reader reader = std::exchange(readers_[slot], {});
  filters_.Drop(slot);
  shapes_[reader.shape].outputs.parameters().Remove(reader.parameter_row);
  shapes_.Release(reader.shape);
}

}  // namespace weir
