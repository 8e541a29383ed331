#include "stems/windows/window_output.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/columns/packed_row.h"

namespace weir::windows {

void WindowOutput::Add(const View& view, std::string_view key, Window::Span window,
                       std::span<const Bucket> totals) {
  if (window.start <= view.newest) return;
  if (!key.empty()) key = keys_.Copy(key);
  for (size_t i = 0; i < totals.size(); ++i) {
    const Rung lowest = i == 0 ? std::numeric_limits<Rung>::min() : totals[i - 1].floor + 1;
    results_.push_back({&view, key, window, lowest, totals[i]});
  }
}

void WindowOutput::Flush() {
  if (results_.empty()) return;
  const std::vector<double> estimates = Estimates();
  for (uint32_t i = 0; i < results_.size(); ++i) {
    if (estimates[i] >= results_[i].view->loosest) Deliver(i, estimates[i]);
  }
  EmitRows();
  results_.clear();
  keys_.Reset();
}

std::vector<double> WindowOutput::Estimates() const {
  std::vector<double> estimates(results_.size(), Screen::kAlarm);
  std::vector<std::vector<uint32_t>> guarded(cells_.calls().size());
  for (uint32_t i = 0; i < results_.size(); ++i) {
    if (const auto aggregate = results_[i].view->guarded) guarded[*aggregate].push_back(i);
  }
  std::vector<StateId> states;
  std::vector<double> values;
  for (uint32_t aggregate = 0; aggregate < guarded.size(); ++aggregate) {
    const std::vector<uint32_t>& results = guarded[aggregate];
    if (results.empty()) continue;
    states.resize(results.size());
    values.resize(results.size());
    std::ranges::transform(results, states.begin(),
                           [&](uint32_t i) { return results_[i].bucket.state; });
    pool_[aggregate].Estimate(states, values);
    for (size_t i = 0; i < results.size(); ++i) {
      if (std::isnan(values[i])) continue;
      estimates[results[i]] = results_[results[i]].view->above ? values[i] : -values[i];
    }
  }
  return estimates;
}

void WindowOutput::Deliver(uint32_t result, double estimate) {
  const auto& [view, key, window, lowest, bucket] = results_[result];
  const absl::btree_set<Seat>& seats = view->seats;
  auto seat = seats.lower_bound({.rung = lowest});
  while (seat != seats.end() && seat->rung <= bucket.floor) {
    if (seat->threshold > estimate) {
      // The others on this rung ask for more still.
      if (seat->rung == bucket.floor) return;
      seat = seats.lower_bound({.rung = seat->rung + 1});
      continue;
    }
    if (window.start > seat->newest) {
      row_members_.push_back(seat->member);
      row_results_.push_back(result);
      if (row_members_.size() == kBatchRows) EmitRows();
    }
    ++seat;
  }
}

// Finishes each state once, and only where it is read.
Vector WindowOutput::Finish(uint32_t aggregate) {
  const size_t rows = row_results_.size();
  auto* const states = values_.Allocate<StateId>(rows);
  auto* const places = values_.Allocate<uint32_t>(rows);
  uint32_t count = 0;
  for (size_t row = 0; row < rows; ++row) {
    const Result& result = results_[row_results_[row]];
    const AggregateIds& read = result.view->aggregates;
    const StateId state =
        std::ranges::find(read, aggregate) != read.end() ? result.bucket.state : StatePool::kEmpty;
    if (count == 0 || states[count - 1] != state) states[count++] = state;
    places[row] = count - 1;
  }
  const Vector values = pool_[aggregate].Finish({states, count}, values_);
  return count == rows ? values : values.Gather({places, rows}, values_);
}

void WindowOutput::EmitRows() {
  const auto size = static_cast<uint32_t>(row_members_.size());
  if (size == 0) return;
  Changes changes{.rows = {.size = size}, .owners = row_members_};
  std::vector<Vector>& columns = changes.rows.columns;
  const size_t keys = cells_.key_types().size();
  columns.reserve(keys + 2 + cells_.calls().size());
  for (const Type type : cells_.key_types())
    columns.push_back(Vector::Allocate(type, size, values_));
  const Type time = cells_.input()[cells_.time_column()].WithoutModifier();
  Vector starts = Vector::Allocate(time, size, values_);
  Vector ends = Vector::Allocate(time, size, values_);
  for (uint32_t row = 0; row < size; ++row) {
    const Result& result = results_[row_results_[row]];
    ByteReader key(result.key);
    UnpackRow(key, columns, row);
    starts.Set(row, result.window.start);
    ends.Set(row, result.window.end);
  }
  columns.push_back(starts);
  columns.push_back(ends);
  for (const uint32_t aggregate : cells_.all_aggregates()) columns.push_back(Finish(aggregate));
  emit_(changes);
  row_members_.clear();
  row_results_.clear();
  values_.Reset();
}

}  // namespace weir::windows
