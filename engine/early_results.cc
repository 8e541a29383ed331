#include "engine/early_results.h"

#include <memory>
#include <utility>

#include "egress/encoder.h"
#include "stems/selection.h"

namespace weir {

void EarlyResults::Add(const ResultBatch& results) {
  ResultBatch& step = steps_.emplace_back(results);
  for (ResultBatch::Part& part : step.parts) {
    part.column_names =
        *column_names_.emplace(part.column_names.begin(), part.column_names.end()).first;
    part.rows = Copy(part.rows, part.rows.size, arena_);
    auto* order = arena_.Allocate<SortKey>(part.order.size());
    part.order = {order, std::uninitialized_copy(part.order.begin(), part.order.end(), order)};
    changes_ |= part.changes;
  }
  for (ResultBatch::Result& result : step.results)
    result.query = *queries_.emplace(result.query).first;
}

void EarlyResults::AddColumnsTo(ResultColumns& columns) const {
  columns.lists.insert(columns.lists.end(), column_names_.begin(), column_names_.end());
  columns.many_queries |= queries_.size() > 1;
  columns.changes |= changes_;
}

void EarlyResults::PrintTo(Printer& printer) const {
  Encoder encoder(printer);
  std::string encoded;
  const auto flush = [&] { printer.Print(std::exchange(encoded, {})); };
  for (const ResultBatch& step : steps_) encoder.Encode(step, encoded, flush);
  if (!encoded.empty()) flush();
}

}  // namespace weir
