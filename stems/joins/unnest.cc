#include "stems/joins/unnest.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/expressions/evaluate.h"
#include "core/types/array.h"
#include "stems/selection.h"

namespace weir {
namespace {

uint32_t LengthAt(const Vector& arrays, uint32_t row) {
  return arrays.state(row) == RowState::kValue ? Cardinality(arrays.Get<Array>(row)) : 0;
}

// One call of Expand.
class Expansion {
 public:
  Expansion(const Unnest& spec, const Changes& input, Expander::Output output, Fail fail)
      : spec_(spec), input_(input), output_(output), fail_(fail) {}

  void Run() {
    for (uint32_t row = 0; row < input_.rows.size; ++row) {
      uint32_t length = 0;
      for (const uint32_t column : spec_.arrays) {
        length = std::max(length, LengthAt(input_.rows.columns[column], row));
      }
      for (uint32_t place = 1; place <= length && !IsDone(row); ++place) Offer(row, place);
      if (spec_.keeps_empty) Offer(row, kNoPlace);
    }
    Flush();
  }

 private:
  static constexpr uint32_t kNoPlace = 0;

  bool IsDone(uint32_t row) const { return spec_.only_first && matched_ == row; }

  void Offer(uint32_t row, uint32_t place) {
    rows_.push_back(row);
    places_.push_back(place);
    if (rows_.size() == kBatchRows) Flush();
  }

  void Flush() {
    if (!rows_.empty()) Choose();
    if (!rows_.empty()) output_(Gather(), rows_);
    rows_.clear();
    places_.clear();
    arena_.Reset();
  }

  // Leaves only those of the offered rows that the output has.
  void Choose() {
    std::optional<Vector> holds;
    if (spec_.condition) {
      const Batch offered = Gather();
      holds =
          Evaluate(*spec_.condition, {.size = offered.size, .columns = offered.columns}, arena_);
    }
    size_t kept = 0;
    for (uint32_t i = 0; i < rows_.size(); ++i) {
      const uint32_t row = rows_[i];
      if (places_[i] == kNoPlace ? matched_ == row : IsDone(row) || (holds && !Passes(*holds, i)))
        continue;
      matched_ = row;
      rows_[kept] = row;
      places_[kept++] = places_[i];
    }
    rows_.resize(kept);
    places_.resize(kept);
  }

  bool Passes(const Vector& holds, uint32_t i) const {
    const RowState state = holds.state(i);
    if (IsError(state) && input_.diff(rows_[i]) > 0) fail_(input_.owners[rows_[i]], state);
    return state == RowState::kValue && holds.Get<bool>(i);
  }

  Batch Gather() {
    Batch rows = Select(input_.rows, rows_, arena_);
    for (const uint32_t column : spec_.arrays) {
      const Vector& arrays = input_.rows.columns[column];
      Vector elements = Vector::Allocate(arrays.type().Element(), rows.size, arena_);
      for (uint32_t i = 0; i < rows.size; ++i) {
        const bool exists = places_[i] != kNoPlace && places_[i] <= LengthAt(arrays, rows_[i]);
        elements.Set(i, exists ? ElementAt(arrays.Get<Array>(rows_[i]), places_[i] - 1) : Datum());
      }
      elements.CopyContents(arena_);
      rows.columns.push_back(elements);
    }
    Vector ordinals = Vector::Allocate(TypeId::kInt64, rows.size, arena_);
    for (uint32_t i = 0; i < rows.size; ++i) {
      ordinals.Set<int64_t>(i, int64_t{places_[i]});
      if (places_[i] == kNoPlace) ordinals.SetState(i, RowState::kNull);
    }
    rows.columns.push_back(ordinals);
    return rows;
  }

  const Unnest& spec_;
  const Changes& input_;
  Expander::Output output_;
  Fail fail_;
  // Of each row that is offered, the row of the input, and the place in its arrays from 1.
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> places_;
  std::optional<uint32_t> matched_;  // The last row of the input to have any in the output.
  Arena arena_;
};

class Unnester : public Expander {
 public:
  explicit Unnester(Unnest spec) : spec_(std::move(spec)) {}

  void Expand(const Changes& input, size_t /*seat*/, Output output, Fail fail) const override {
    Expansion(spec_, input, output, fail).Run();
  }

 private:
  Unnest spec_;
};

}  // namespace

std::unique_ptr<Expander> MakeExpander(const Unnest& spec) {
  return std::make_unique<Unnester>(spec);
}

}  // namespace weir
