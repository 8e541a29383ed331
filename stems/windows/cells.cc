#include "stems/windows/cells.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/types/interval.h"

namespace weir::windows {
namespace {

// Allows for the error of an estimate, and for the rounding in merges of floats.
constexpr double kSlack = 1e-6;
// A slice costs as much as many held rows. So for each rung, a group holds this many for each slice
// that it would have, within the two bounds.
constexpr int64_t kHeldRowsPerSlice = 16;
constexpr int64_t kFewestHeldRows = 64;
constexpr int64_t kMostHeldRows = 512;
constexpr size_t kMostRungsHeld = 256;

// The number of an unused element, which is as new.
template <typename T>
uint32_t TakeFree(std::vector<T>& elements, std::vector<uint32_t>& free) {
  if (free.empty()) {
    elements.emplace_back();
    return static_cast<uint32_t>(elements.size() - 1);
  }
  const uint32_t id = free.back();
  free.pop_back();
  return id;
}

// Whether it was new.
template <typename Set>
bool Include(Set& set, typename Set::value_type element) {
  if (std::ranges::find(set, element) != set.end()) return false;
  set.push_back(element);
  return true;
}

// Whether enough members have gone to pay for a walk over those that are left.
bool WorthRedoing(size_t dropped, size_t left) { return dropped * 8 >= left; }

void SettleView(View& view) {
  if (WorthRedoing(view.dropped, view.seats.size())) {
    view.dropped = 0;
    view.rungs = {};
    view.loosest = std::numeric_limits<double>::infinity();
    for (const Seat& seat : view.seats) {
      view.rungs.Add(seat.rung);
      view.loosest = std::min(view.loosest, seat.threshold);
    }
  }
  view.rungs.Settle();
}

}  // namespace

Cells::Cells(uint32_t time, const OperatorInput& input)
    : time_column_(time),
      input_(input.types),
      key_types_(input.types.begin(), input.types.begin() + input.keys) {}

void Cells::AddAggregate(const AggregateCall& call) {
  all_aggregates_.push_back(static_cast<uint32_t>(calls_.size()));
  calls_.push_back(call);
}

void Cells::AddMember(MemberId id, const WindowMember& member) {
  Seat seat{.member = id, .newest = member.newest};
  if (member.range) seat.rung = Ladder::RungOf(*member.range);
  if (member.guard) {
    const double threshold = member.guard->threshold;
    seat.threshold =
        (member.guard->above ? threshold : -threshold) - (std::abs(threshold) * kSlack);
  }
  const WindowId window = WindowFor(member.window);
  const CellId cell_id = CellFor(member, window, seat.rung);
  Cell& cell = cells_[cell_id];
  const ViewId view_id = ViewFor(cell_id, window, ScreenFor(cell_id, member.guard));
  View& view = views_[view_id];

  for (const uint32_t aggregate : member.aggregates) Include(view.aggregates, aggregate);
  if (member.guard) Include(view.aggregates, member.guard->aggregate);
  view.newest = std::min(view.newest, member.newest);
  view.loosest = std::min(view.loosest, seat.threshold);
  view.rungs.Add(seat.rung);
  view.seats.insert(seat);

  for (const uint32_t aggregate : view.aggregates) AddToCell(cell_id, aggregate);
  if (member.range) cell.ladder->Add(*member.range);
  if (books_[cell_id].first != std::pair(window, seat.rung)) cell.direct = false;
  ++books_[cell_id].members;
  Touch(cell_id);

  if (id >= members_.size()) members_.resize(id + 1);
  members_[id] = {view_id, seat};
}

void Cells::DropMember(MemberId id) {
  const auto& [view_id, seat] = members_[id];
  View& view = views_[view_id];
  const CellId cell = view.cell;
  view.seats.erase(seat);
  ++view.dropped;
  if (view.seats.empty()) DropView(view_id);
  ++books_[cell].dropped;
  Touch(cell);
  if (--books_[cell].members == 0) DropCell(cell);
}

void Cells::Settle() {
  for (const CellId id : std::exchange(changed_, {})) {
    if (!std::exchange(books_[id].changed, false)) continue;
    SettleViews(cells_[id]);
    if (cells_[id].ladder) SettleLadder(cells_[id], books_[id]);
    SettleHolding(cells_[id], books_[id]);
  }
}

WindowId Cells::WindowFor(const Window& window) {
  const auto [found, added] = window_ids_.try_emplace(window);
  if (added) {
    found->second = TakeFree(windows_, free_windows_);
    windows_[found->second].window = window;
  }
  return found->second;
}

CellId Cells::CellFor(const WindowMember& member, WindowId window, Rung rung) {
  CellKey key{.intake = member.intake};
  const std::optional<WindowMember::Range>& range = member.range;
  if (range)
    key.range = 1 + (range->column * 4) + (range->above ? 2 : 0) + (range->inclusive ? 1 : 0);
  // Other members' slices and buckets would change the order in which it sees its rows.
  if (std::ranges::any_of(member.aggregates, [&](uint32_t aggregate) {
        return calls_[aggregate].function->order_matters;
      })) {
    key.only = {window, rung};
  }
  for (auto found = cell_ids_.find(key); found != cell_ids_.end(); found = cell_ids_.find(key)) {
    if (!range || cells_[found->second].ladder->Admits(*range)) return found->second;
    ++key.variant;
  }

  const CellId id = TakeFree(cells_, free_cells_);
  books_.resize(cells_.size());
  books_[id] = {.key = key, .first = {window, rung}};
  cell_ids_.emplace(key, id);
  Cell& cell = cells_[id];
  cell.serial = ++last_serial_;
  // Where an intake is one group, holding its rows is cheaper still.
  cell.direct = !member.window.overlaps() && (!member.guard || !key_types_.empty());
  if (range) cell.ladder = std::make_unique<Ladder>(*range);
  if (member.intake >= intakes_.size()) intakes_.resize(member.intake + 1);
  intakes_[member.intake].push_back(id);
  return id;
}

uint32_t Cells::ScreenFor(CellId id, const std::optional<WindowMember::Guard>& guard) {
  Cell& cell = cells_[id];
  const auto guarded = guard ? std::optional(guard->aggregate) : std::nullopt;
  const bool above = !guard || guard->above;
  uint32_t index = 0;
  for (; index < cell.screens.size(); ++index) {
    if (cell.audiences[index].guarded == guarded && cell.screens[index].above() == above)
      return index;
  }
  cell.screens.push_back(guard ? Screen(calls_[*guarded], above, books_[id].totals) : Screen());
  cell.audiences.push_back({guarded});
  return index;
}

void Cells::AddToCell(CellId id, uint32_t aggregate) {
  Cell& cell = cells_[id];
  bool& can_hold = books_[id].can_hold;
  if (!Include(cell.aggregates, aggregate)) return;
  const AggregateCall& call = calls_[aggregate];
  can_hold = can_hold && !call.function->order_matters && call.order.empty();
  const auto read = [&](uint32_t column) {
    can_hold = can_hold && std::in_range<uint16_t>(column) && !IsVariableLength(input_[column].id);
    if (can_hold) Include(cell.columns, static_cast<uint16_t>(column));
  };
  std::ranges::for_each(call.arguments, read);
  if (call.filter) read(*call.filter);
}

ViewId Cells::ViewFor(CellId cell, WindowId window, uint32_t screen) {
  const auto [found, added] = view_ids_.try_emplace({cell, window, screen});
  if (added) {
    found->second = TakeFree(views_, free_views_);
    views_[found->second] = {.serial = ++last_serial_,
                             .cell = cell,
                             .window = window,
                             .screen = screen,
                             .guarded = cells_[cell].audiences[screen].guarded,
                             .above = cells_[cell].screens[screen].above()};
    ++windows_[window].views;
    cells_[cell].audiences[screen].watchers.push_back({found->second, last_serial_});
  }
  return found->second;
}

// Its audience still lists it until Settle.
void Cells::DropView(ViewId id) {
  View& view = views_[id];
  view_ids_.erase({view.cell, view.window, view.screen});
  if (UsedWindow& used = windows_[view.window]; --used.views == 0) {
    window_ids_.erase(used.window);
    free_windows_.push_back(view.window);
  }
  view = {};
  free_views_.push_back(id);
  ++views_dropped_;
}

void Cells::DropCell(CellId id) {
  const CellKey& key = books_[id].key;
  auto& siblings = intakes_[key.intake];
  siblings.erase(std::ranges::find(siblings, id));
  cell_ids_.erase(key);
  cells_[id] = {};
  books_[id] = {};
  free_cells_.push_back(id);
}

void Cells::Touch(CellId id) {
  if (!std::exchange(books_[id].changed, true)) changed_.push_back(id);
}

void Cells::SettleViews(Cell& cell) {
  ++cell.cut;
  cell.windows.clear();
  cell.limits.reach = 0;
  int64_t shortest = kEndOfTime;
  for (size_t i = 0; i < cell.screens.size(); ++i) {
    auto& watchers = cell.audiences[i].watchers;
    const auto gone = std::ranges::remove_if(watchers, [&](const Audience::Watcher& watcher) {
      return views_[watcher.view].serial != watcher.serial;
    });
    watchers.erase(gone.begin(), gone.end());
    cell.screens[i].Disarm();
    for (Audience::Watcher& watcher : watchers) {
      View& view = views_[watcher.view];
      SettleView(view);
      const int64_t longest = window(view.window).longest();
      watcher.trigger = cell.screens[i].Arm(view.loosest, longest);
      cell.windows.push_back(view.window);
      cell.limits.reach = std::max(cell.limits.reach, longest);
      shortest = std::min(shortest, longest);
    }
  }
  cell.tolerance = static_cast<double>(Screen::Tolerance(shortest));
  std::ranges::sort(cell.windows);
  cell.windows.erase(std::unique(cell.windows.begin(), cell.windows.end()), cell.windows.end());
  cell.windows.shrink_to_fit();
}

void Cells::SettleLadder(Cell& cell, Book& book) {
  if (!WorthRedoing(book.dropped, book.members)) {
    cell.ladder->Settle();
    return;
  }
  Rungs rungs;
  for (const Audience& audience : cell.audiences) {
    for (const Audience::Watcher& watcher : audience.watchers) {
      for (const Seat& seat : views_[watcher.view].seats) rungs.Add(seat.rung);
    }
  }
  cell.ladder->KeepOnly(std::move(rungs));
  book.dropped = 0;
}

void Cells::SettleHolding(Cell& cell, const Book& book) {
  cell.holds = book.can_hold && !cell.direct && std::ranges::all_of(cell.screens, &Screen::reads);
  if (!cell.holds) return;
  cell.limits.stride = cell.ladder ? 2 : 1;
  for (const uint16_t column : cell.columns) {
    cell.limits.stride += WordsOf(input_[column].id);
    Include(held_columns_, column);
  }
  int64_t slices = 0;
  for (const WindowId id : cell.windows) {
    const auto slide = static_cast<int64_t>(TotalMicros(window(id).slide()));
    slices = std::max(slices, cell.limits.reach / slide);
  }
  const size_t rungs = cell.ladder ? std::min(cell.ladder->size(), kMostRungsHeld) : 1;
  cell.limits.rows = rungs * std::clamp(slices * kHeldRowsPerSlice, kFewestHeldRows, kMostHeldRows);
}

}  // namespace weir::windows
