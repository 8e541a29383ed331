#include <memory>

#include "stems/over/modes.h"
#include "stems/specs.h"

namespace weir {
namespace {

class OverOperator final : public PlainOperator {
 public:
  OverOperator(const Over& spec, const OperatorInput& input) : plan_(spec, input) {}

  std::unique_ptr<Stem> MakeStem() const override {
    if (plan_.spec.mode == Over::Mode::kInTime) return MakeInTimeStem(plan_);
    return plan_.spec.mode == Over::Mode::kOnClose ? MakeOnCloseStem(plan_)
                                                   : MakeChangingStem(plan_);
  }

 private:
  OverPlan plan_;
};

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const Over& spec, const OperatorInput& input) {
  return std::make_unique<OverOperator>(spec, input);
}

}  // namespace weir
