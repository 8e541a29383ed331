// changes(): turns what a step did to a relation into rows.
#include <memory>
#include <vector>

#include "stems/change_buffer.h"
#include "stems/held/net_rows.h"
#include "stems/specs.h"

namespace weir {
namespace {

// Holds nothing between steps.
class ChangeLogStem final : public Stem {
 public:
  explicit ChangeLogStem(std::span<const Type> output) : output_(output) {}

  void Insert(const Changes& changes) override { changes_.Add(changes); }

  void Advance(const StepTime& time, Emit emit) override {
    ChangeBuffer out(output_, emit);
    changes_.Drain([&](MemberId member, std::string_view row, int32_t diff) {
      out.Begin(member, 1);
      out.AddPacked(row, output_.size() - 2);
      out.Add(Datum::Of(diff));
      out.Add(Datum::Of(TimestampTz{time.clock}));
    });
    out.Flush();
  }

  void Forget(std::span<const IntakeId> /*intakes*/) override {}
  size_t bytes() const override { return changes_.bytes(); }
  void Measure(std::span<size_t> /*bytes_by_intake*/) const override {}
  void Save(ByteWriter& /*out*/) const override {}
  void Load(ByteReader& /*in*/) override {}

 private:
  std::span<const Type> output_;
  NetRows changes_;
};

class ChangeLogOperator final : public PlainOperator {
 public:
  explicit ChangeLogOperator(const OperatorInput& input) : output_(input.types) {
    output_.insert(output_.end(), {TypeId::kInt32, TypeId::kTimestampTz});
  }

  std::unique_ptr<Stem> MakeStem() const override {
    return std::make_unique<ChangeLogStem>(output_);
  }

 private:
  std::vector<Type> output_;
};

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const ChangeLog& /*spec*/, const OperatorInput& input) {
  return std::make_unique<ChangeLogOperator>(input);
}

}  // namespace weir
