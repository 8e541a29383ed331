#include "stems/monitors/cells.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

namespace weir::monitors {
namespace {

// Of a threshold. It covers the rounding of a result, even to a real.
constexpr double kSlack = 1e-6;
// An average of numerics is rounded to some places, which may take a tiny one to zero.
constexpr double kLeastSlack = 1e-15;

double SlackAt(double value) { return (kSlack * std::abs(value)) + kLeastSlack; }

// Returns whether the seat's row may now be wanted where it was not.
bool Widen(Seat& seat, const MonitorMember::Demand& demand) {
  seat.sees_only_guards &= demand.sees_only_guard && demand.guard;
  if (!demand.guard) return !std::exchange(seat.unguarded, true);

  const int sign = demand.guard->above ? 1 : -1;
  const double threshold = sign * demand.guard->threshold;
  auto* guard = std::ranges::find_if(seat.guards, [&](const Seat::Guard& one) {
    return one.aggregate == demand.guard->aggregate && one.sign == sign;
  });
  if (guard == seat.guards.end()) {
    guard = &seat.guards.emplace_back(
        Seat::Guard{demand.guard->aggregate, sign, std::numeric_limits<double>::infinity()});
  }
  if (seat.sees_only_guards) guard->thresholds.insert(threshold);
  const double loosest = std::min(guard->loosest, threshold - SlackAt(threshold));
  return std::exchange(guard->loosest, loosest) != loosest;
}

std::optional<uint32_t> PeakColumnOf(const Seat& seat, const std::deque<AggregateCall>& calls) {
  if (seat.unguarded || seat.guards.size() > 1) return std::nullopt;
  const AggregateCall& call = calls[seat.guards.front().aggregate];
  if (Meter::ReadingFor(call, seat.guards.front().sign > 0) != Meter::Reading::kPeak)
    return std::nullopt;
  return call.arguments.front();
}

void Retune(Cell& cell) {
  for (Meter& meter : cell.meters) {
    meter.Retune([&](const Meter::Watch& watch) {
      return cell.seats[watch.seat].guards[watch.guard].loosest;
    });
  }
}

void KeepAwake(Cell& cell, SeatId seat) {
  if (!std::exchange(cell.seats[seat].sleepless, true)) cell.sleepless.push_back(seat);
}

}  // namespace

bool Seat::Guard::Confuses(double a, double b) const {
  if (!std::isfinite(a) || !std::isfinite(b)) return false;
  const auto [low, high] = std::minmax(a, b);
  const auto next = thresholds.lower_bound(low - SlackAt(low));
  return next == thresholds.end() || *next > high + SlackAt(high);
}

std::optional<uint32_t> Cell::FloorOf(const Batch& rows, uint32_t row) const {
  if (!ladder) return 0;
  windows::Rung rung = 0;
  if (!ladder->FindHeight(rows, row, rung)) return std::nullopt;
  rung = ladder->FloorAt(rung);
  return rungs.CountUpTo(rung) - 1;
}

Cells::Cells(const OperatorInput& input, bool rows_expire)
    : rows_expire_(rows_expire),
      input_(input.types),
      key_types_(input.types.begin(), input.types.begin() + input.keys) {}

void Cells::AddMember(MemberId id, const MonitorMember& member) {
  if (member.intake >= cells_.size()) cells_.resize(member.intake + 1);
  if (!cells_[member.intake]) cells_[member.intake] = std::make_unique<Cell>();
  Cell& cell = *cells_[member.intake];
  if (id >= places_.size()) places_.resize(id + 1);
  places_[id] = {member.intake, static_cast<SeatId>(cell.seats.size())};
  ++cell.members;

  Seat& seat = cell.seats.emplace_back(
      Seat{.member = id, .aggregates = member.aggregates, .needs = member.needs});
  // A select list may name an aggregate twice.
  std::ranges::sort(seat.aggregates);
  seat.aggregates.erase(std::ranges::unique(seat.aggregates).begin(), seat.aggregates.end());
  for (const uint32_t aggregate : seat.aggregates) {
    if (std::ranges::count(cell.aggregates, aggregate) == 0) cell.aggregates.push_back(aggregate);
  }
  seat.lane = std::ranges::find(cell.lanes, member.age, &Lane::age) - cell.lanes.begin();
  if (seat.lane == cell.lanes.size()) cell.lanes.push_back({member.age});
  ++cell.lanes[seat.lane].members;

  if (!member.range) return;
  if (!cell.ladder) cell.ladder.emplace(*member.range);
  cell.ladder->Add(*member.range);
  seat.rung = windows::Ladder::RungOf(*member.range);
  cell.rungs.Add(seat.rung);
}

void Cells::AddDemand(MemberId id, const MonitorMember::Demand& demand, bool under_way) {
  const Place place = places_[id];
  Cell& cell = *cells_[place.intake];
  Seat& seat = cell.seats[place.seat];
  const size_t guards_before = seat.guards.size();
  if (!Widen(seat, demand)) return;
  if (rows_expire_) seat.peak_column = PeakColumnOf(seat, calls_);
  if (!under_way) {
    if (std::exchange(cell.laid_out, false) || cell.seats.size() == 1)
      unsettled_.push_back(place.intake);
    return;
  }
  seat.version = ++cell.version;
  if (cell.ladder) {
    cell.ladder->Settle();
    cell.rungs.Settle();
    seat.floor = cell.rungs.CountUpTo(seat.rung) - 1;
  }
  if (seat.unguarded || seat.guards.size() > guards_before) KeepAwake(cell, place.seat);
  Retune(cell);
}

void Cells::DropMember(MemberId id) {
  const Place place = places_[id];
  Cell& cell = *cells_[place.intake];
  Seat& seat = cell.seats[place.seat];
  seat.gone = true;
  --cell.lanes[seat.lane].members;
  if (--cell.members == 0) cells_[place.intake].reset();
}

void Cells::Settle() {
  for (const IntakeId intake : std::exchange(unsettled_, {})) {
    if (cells_[intake] && !cells_[intake]->laid_out) LayOut(*cells_[intake]);
  }
}

void Cells::LayOut(Cell& cell) const {
  if (cell.ladder) {
    cell.ladder->Settle();
    cell.rungs.Settle();
    cell.floors = cell.rungs.size();
    for (Seat& seat : cell.seats) seat.floor = cell.rungs.CountUpTo(seat.rung) - 1;
  }
  LayOutMeters(cell);
  Retune(cell);
  cell.laid_out = true;
}

void Cells::LayOutMeters(Cell& cell) const {
  std::map<Meter::Source, std::vector<Meter::Watch>> by_source;
  for (SeatId id = 0; id < cell.seats.size(); ++id) {
    const Seat& seat = cell.seats[id];
    if (seat.gone) continue;
    if (seat.unguarded) KeepAwake(cell, id);
    for (uint32_t i = 0; i < seat.guards.size() && !seat.sleepless; ++i) {
      const Seat::Guard& guard = seat.guards[i];
      const AggregateCall& call = calls_[guard.aggregate];
      const std::optional<Meter::Reading> reading = Meter::ReadingFor(call, guard.sign > 0);
      if (!reading) {
        KeepAwake(cell, id);
        break;
      }
      Meter::Source source = {.lane = seat.lane, .filter = call.filter};
      if (*reading == Meter::Reading::kPeak)
        source = {.filter = call.filter, .peak_sign = guard.sign};
      if (!call.arguments.empty()) source.column = call.arguments.front();
      by_source[source].push_back(
          {0, id, seat.floor, i, *reading, static_cast<int8_t>(guard.sign)});
    }
  }
  cell.meters.clear();
  cell.meters.reserve(by_source.size());
  cell.tallies = 0;
  for (auto& [source, watches] : by_source) {
    std::ranges::stable_sort(watches, {}, &Meter::Watch::floor);
    cell.tallies += cell.meters.emplace_back(source, watches, cell.floors).tallies();
  }
}

}  // namespace weir::monitors
