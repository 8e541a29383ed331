#include "engine/step_results.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <tuple>

#include "core/columns/packed_row.h"
#include "eddy/filter/keys.h"
#include "stems/selection.h"

namespace weir {
namespace {

using Result = ResultBatch::Result;

// A query's name lies in one place, so the address tells queries apart.
const char* QueryOf(const Result& result) { return result.query.data(); }
bool IsRetraction(const Result& result) { return result.diff < 0; }

// Decides nearly every comparison without a look at the row.
struct Placing {
  uint64_t group;  // Of the diff and the query.
  Key key;
  uint32_t index;
  bool key_decides;
};

Placing PlacingOf(const ResultBatch::Part& part, uint32_t row) {
  if (part.order.empty()) return {.key_decides = true};
  const SortKey& first = part.order.front();
  const Vector& column = part.rows.columns[first.column];
  const Datum value = column.GetDatum(row);
  return {.key = OrderKey(value, first),
          .key_decides =
              !value.is_null() && part.order.size() == 1 && OrderKeyIsExact(column.type(), value)};
}

}  // namespace

void HeldResults::Add(const SharedPlan& plan, const Projection& projection, bool net) {
  const size_t first_part = parts_.size();
  for (const ResultBatch::Part& part : projection.results.parts) {
    parts_.push_back(
        {part.column_names, Copy(part.rows, part.rows.size, arena_), part.changes, part.order});
  }
  needs_netting_.resize(parts_.size());
  std::vector<Result>& results = results_.emplace_back(projection.results.results);
  size_ += results.size();
  for (size_t i = 0; i < results.size(); ++i) {
    Result& result = results[i];
    result.part += first_part;
    const Shape& shape = plan.shapes()[projection.matches[i].reader.shape];
    needs_netting_[result.part] = net || (shape.traits.changes && !shape.netted);
  }
}

void HeldResults::MoveTo(ResultBatch& step, std::vector<bool>& needs_netting) {
  const size_t first_part = step.parts.size();
  std::ranges::move(parts_, std::back_inserter(step.parts));
  needs_netting.insert(needs_netting.end(), needs_netting_.begin(), needs_netting_.end());
  for (const std::vector<Result>& results : std::exchange(results_, {})) {
    for (const Result& result : results) step.results.emplace_back(result).part += first_part;
  }
}

void HeldResults::Clear() {
  if (!parts_.empty()) *this = {};
}

void Net(ResultBatch& step, const std::vector<bool>& needs_netting, bool shows_order) {
  std::string packed;
  const auto pack = [&](const Result& result) {
    packed.clear();
    ByteWriter(packed).Write(reinterpret_cast<uintptr_t>(QueryOf(result)));
    const ResultBatch::Part& part = step.parts[result.part];
    const std::span<const Vector> columns = part.rows.columns;
    PackRow(shows_order ? columns : columns.first(part.column_names.size()), result.row, packed);
    return std::string_view(packed);
  };

  struct Counts {
    size_t retractions = 0;
    size_t cancelled = 0;
  };
  Arena keys;
  absl::flat_hash_map<std::string_view, uint32_t> numbers;
  std::vector<Counts> counts;
  std::vector<std::pair<Result*, uint32_t>> retractions;
  for (Result& result : step.results) {
    if (!IsRetraction(result) || !needs_netting[result.part]) continue;
    const uint32_t number =
        numbers.try_emplace(keys.Copy(pack(result)), counts.size()).first->second;
    counts.resize(numbers.size());
    ++counts[number].retractions;
    retractions.emplace_back(&result, number);
  }
  if (retractions.empty()) return;

  for (Result& result : step.results) {
    if (IsRetraction(result) || !needs_netting[result.part]) continue;
    const auto found = numbers.find(pack(result));
    if (found == numbers.end()) continue;
    if (Counts& count = counts[found->second]; count.cancelled < count.retractions) {
      ++count.cancelled;
      result.diff = 0;
    }
  }
  for (const auto& [result, number] : retractions) {
    if (counts[number].cancelled == 0) continue;
    --counts[number].cancelled;
    result->diff = 0;
  }
  std::erase_if(step.results, [](const Result& result) { return result.diff == 0; });
}

void PutInOrder(ResultBatch& step) {
  std::vector<Result>& results = step.results;
  if (std::ranges::all_of(step.parts, [](const auto& part) { return part.order.empty(); })) {
    if (!std::ranges::is_partitioned(results, IsRetraction))
      std::ranges::stable_partition(results, IsRetraction);
    return;
  }

  absl::flat_hash_map<const char*, uint32_t> ranks;
  const auto place = [&](uint32_t i) {
    const Result& result = results[i];
    Placing placing = PlacingOf(step.parts[result.part], result.row);
    placing.index = i;
    placing.group = (IsRetraction(result) ? 0 : uint64_t{1} << 32) |
                    ranks.try_emplace(QueryOf(result), ranks.size()).first->second;
    return placing;
  };
  const auto precedes = [&](const Placing& a, const Placing& b) {
    if (a.group != b.group || a.key != b.key || (a.key_decides && b.key_decides))
      return std::tie(a.group, a.key) < std::tie(b.group, b.key);
    const Result& first = results[a.index];
    const Result& second = results[b.index];
    const ResultBatch::Part& part = step.parts[first.part];
    return CompareRows(part.rows, first.row, step.parts[second.part].rows, second.row, part.order) <
           0;
  };
  uint32_t in_order = 0;
  for (Placing last{}; in_order < results.size(); ++in_order) {
    const Placing next = place(in_order);
    if (in_order > 0 && precedes(next, last)) break;
    last = next;
  }
  if (in_order == results.size()) return;

  std::vector<Placing> placings(results.size());
  for (uint32_t i = 0; i < results.size(); ++i) placings[i] = place(i);
  std::ranges::stable_sort(placings, precedes);
  std::vector<Result> sorted;
  sorted.reserve(results.size());
  for (const Placing& placing : placings) sorted.push_back(results[placing.index]);
  results = std::move(sorted);
}

}  // namespace weir
