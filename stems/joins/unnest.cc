#include "stems/joins/unnest.h"

#include <algorithm>
#include <vector>

#include "core/types/array.h"
#include "stems/selection.h"

namespace weir {
namespace {

uint32_t LengthAt(const Vector& arrays, uint32_t row) {
  return arrays.state(row) == RowState::kValue ? Cardinality(arrays.Get<Array>(row)) : 0;
}

class Unnester : public Expander {
 public:
  explicit Unnester(Unnest spec) : spec_(std::move(spec)) {}

  void Expand(const Changes& input, size_t /*seat*/, Output output, Fail /*fail*/) const override {
    Places places;
    for (uint32_t row = 0; row < input.rows.size; ++row) {
      uint32_t length = 0;
      for (const uint32_t column : spec_.arrays)
        length = std::max(length, LengthAt(input.rows.columns[column], row));
      for (uint32_t place = length == 0 && spec_.keeps_empty ? 0 : 1; place <= length; ++place) {
        places.rows.push_back(row);
        places.places.push_back(place);
        if (places.rows.size() == kBatchRows) Flush(input.rows, places, output);
      }
    }
    if (!places.rows.empty()) Flush(input.rows, places, output);
  }

 private:
  struct Places {
    std::vector<uint32_t> rows;
    std::vector<uint32_t> places;  // From 1, or 0 for a row with no element.
    Arena arena;
  };

  void Flush(const Batch& input, Places& pending, Output output) const {
    Batch rows = Select(input, pending.rows, pending.arena);
    for (const uint32_t column : spec_.arrays) {
      const Vector& arrays = input.columns[column];
      Vector elements = Vector::Allocate(arrays.type().Element(), rows.size, pending.arena);
      for (uint32_t i = 0; i < rows.size; ++i) {
        const uint32_t row = pending.rows[i];
        const uint32_t place = pending.places[i];
        const bool exists = place > 0 && place <= LengthAt(arrays, row);
        elements.Set(i, exists ? ElementAt(arrays.Get<Array>(row), place - 1) : Datum());
      }
      elements.CopyContents(pending.arena);
      rows.columns.push_back(elements);
    }
    Vector ordinals = Vector::Allocate(TypeId::kInt64, rows.size, pending.arena);
    for (uint32_t i = 0; i < rows.size; ++i) {
      ordinals.Set<int64_t>(i, int64_t{pending.places[i]});
      if (pending.places[i] == 0) ordinals.SetState(i, RowState::kNull);
    }
    rows.columns.push_back(ordinals);

    output(rows, pending.rows);
    pending.rows.clear();
    pending.places.clear();
    pending.arena.Reset();
  }

  Unnest spec_;
};

}  // namespace

std::unique_ptr<Expander> MakeExpander(const Unnest& spec) {
  return std::make_unique<Unnester>(spec);
}

}  // namespace weir
