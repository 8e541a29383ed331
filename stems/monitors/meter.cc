#include "stems/monitors/meter.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "stems/aggregates/state/estimates.h"
#include "stems/monitors/prefetch.h"

namespace weir::monitors {
namespace {

// No aggregate overflows while values and their total are smaller, and numerics have no more
// places.
constexpr double kLargest = 1e18;
constexpr int32_t kMostPlaces = 18;

// Of a tally's travel: several times what conversions and additions can lose.
constexpr double kRounding = 1e-14;
constexpr size_t kMostFloorsForAWatch = 16;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
double Tame(const T& value) {
  double number = 0;  // What is no number is only counted.
  if constexpr (std::is_arithmetic_v<T>) number = static_cast<double>(value);
  if constexpr (std::is_same_v<T, Numeric>)
    number = value.scale > kMostPlaces ? kNoEstimate : RoughDouble(value);
  return std::abs(number) < kLargest ? number : kNoEstimate;
}

void Count(Tally& tally, double value, int diff) {
  tally.count += diff;
  if (tally.count == 0) {
    tally = {};
  } else if (std::isnan(value)) {
    tally.wild = 1;
  } else {
    tally.sum += diff * value;
    tally.travel += std::abs(tally.sum);
  }
}

}  // namespace

std::optional<Meter::Reading> Meter::ReadingFor(const AggregateCall& call, bool above) {
  const std::string_view name = call.function->doc.name;
  if (name == (above ? "max" : "min")) return Reading::kPeak;
  // A minimum is above a threshold, or a maximum below one, only if the mean is.
  if (name == "min" || name == "max") return Reading::kMean;
  if (call.distinct) return std::nullopt;
  if (name == "avg") return Reading::kMean;
  if (name == "sum") return Reading::kSum;
  if (name == "count") return Reading::kCount;
  return std::nullopt;
}

Meter::Meter(const Source& source, std::span<const Watch> watches, uint32_t floors)
    : source_(source), watches_(watches.begin(), watches.end()) {
  if (floors > kMostFloorsForAWatch * watches.size()) return;
  absl::InlinedVector<uint32_t, 4> taking(floors);
  for (uint32_t floor = 0; floor < floors; ++floor) taking[floor] = WatchesTaking(floor);
  taking_ = std::move(taking);
}

void Meter::Prefetch() const {
  PrefetchStart(std::span(watches_));
  PrefetchStart(std::span(taking_));
}

inline uint32_t Meter::WatchesTaking(uint32_t floor) const {
  if (!taking_.empty()) return taking_[floor];
  return std::ranges::upper_bound(watches_, floor, {}, &Watch::floor) - watches_.begin();
}

template <typename Visit>
void Meter::ForEachValue(const Batch& store, Entries rows, Visit visit) const {
  if (rows.empty()) return;
  const Vector* filter = source_.filter ? &store.columns[*source_.filter] : nullptr;
  const auto offer = [&](const Entry& row, double value) {
    if (filter != nullptr &&
        (filter->state(row.slot) != RowState::kValue || !filter->Get<bool>(row.slot))) {
      return;
    }
    if (const uint32_t taking = WatchesTaking(row.floor); taking > 0) visit(taking - 1, value);
  };
  if (!source_.column) {
    for (const Entry& row : rows) offer(row, 0);
    return;
  }
  const Vector column = store.columns[*source_.column];
  VisitType(column.type().id, [&]<typename T>(T) {
    for (const Entry& row : rows) {
      if (column.state(row.slot) == RowState::kValue) offer(row, Tame(column.Get<T>(row.slot)));
    }
  });
}

void Meter::Update(const Batch& store, Entries added, Entries removed, std::span<Tally> tallies,
                   std::vector<SeatId>& alarms) const {
  if (source_.peak_sign != 0) {
    CheckPeaks(store, added, alarms);
    return;
  }
  ForEachValue(store, added,
               [&](uint32_t watch, double value) { Count(tallies[watch], value, 1); });
  ForEachValue(store, removed,
               [&](uint32_t watch, double value) { Count(tallies[watch], value, -1); });
  CheckTallies(tallies, alarms);
}

void Meter::CheckTallies(std::span<const Tally> tallies, std::vector<SeatId>& alarms) const {
  double sum = 0;
  double travel = 0;
  double count = 0;
  bool wild = false;
  for (size_t i = tallies.size(); i-- > 0;) {
    sum += tallies[i].sum;
    travel += tallies[i].travel + std::abs(sum);
    count += static_cast<double>(tallies[i].count);
    wild |= tallies[i].wild != 0;

    const Watch& watch = watches_[i];
    const double most = (watch.sign * sum) + (kRounding * travel);
    const double least = watch.threshold * (watch.reading == Reading::kMean ? count : 1);
    const bool may_pass = watch.reading == Reading::kCount
                              ? watch.sign * count >= least
                              : count > 0 && (most >= least || wild || std::abs(sum) >= kLargest);
    if (may_pass) alarms.push_back(watch.seat);
  }
}

void Meter::CheckPeaks(const Batch& store, Entries added, std::vector<SeatId>& alarms) const {
  thread_local std::vector<double> peaks;
  peaks.clear();
  ForEachValue(store, added, [&](uint32_t watch, double value) {
    const double peak = std::isnan(value) ? kInfinity : source_.peak_sign * value;
    if (peak < loosest_) return;
    if (peaks.size() <= watch) peaks.resize(watch + 1, -kInfinity);
    peaks[watch] = std::max(peaks[watch], peak);
  });
  double peak = -kInfinity;
  for (size_t i = peaks.size(); i-- > 0;) {
    peak = std::max(peak, peaks[i]);
    if (peak >= watches_[i].threshold) alarms.push_back(watches_[i].seat);
  }
}

}  // namespace weir::monitors
