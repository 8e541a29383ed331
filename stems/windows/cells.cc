#include "stems/windows/cells.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weir::windows {
namespace {

// Allows for the error of an estimate, and for the rounding in merges of floats.
constexpr double kSlack = 1e-6;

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

void Include(AggregateIds& set, std::span<const uint32_t> aggregates) {
  for (const uint32_t aggregate : aggregates) {
    if (std::ranges::find(set, aggregate) == set.end()) set.push_back(aggregate);
  }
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
  const ViewId view_id = ViewFor(cell_id, window, ScreenFor(cell, member.guard));
  View& view = views_[view_id];

  Include(view.aggregates, member.aggregates);
  if (member.guard) Include(view.aggregates, {&member.guard->aggregate, 1});
  view.newest = std::min(view.newest, member.newest);
  view.loosest = std::min(view.loosest, seat.threshold);
  view.rungs.Add(seat.rung);
  view.seats.insert(seat);

  Include(cell.aggregates, view.aggregates);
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
    if (std::exchange(books_[id].changed, false)) SettleCell(cells_[id], books_[id]);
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
  cell.direct = !member.window.overlaps();
  if (range) cell.ladder.emplace(*range);
  if (member.intake >= intakes_.size()) intakes_.resize(member.intake + 1);
  intakes_[member.intake].push_back(id);
  return id;
}

uint32_t Cells::ScreenFor(Cell& cell, const std::optional<WindowMember::Guard>& guard) const {
  Screen wanted = guard ? Screen(*guard, calls_[guard->aggregate]) : Screen();
  const auto* found =
      std::ranges::find_if(cell.screens, [&](const Screen& screen) { return screen.Like(wanted); });
  const auto index = static_cast<uint32_t>(found - cell.screens.begin());
  if (index == cell.screens.size()) cell.screens.push_back(std::move(wanted));
  return index;
}

ViewId Cells::ViewFor(CellId cell, WindowId window, uint32_t screen) {
  const auto [found, added] = view_ids_.try_emplace({cell, window, screen});
  if (added) {
    found->second = TakeFree(views_, free_views_);
    views_[found->second] = {
        .serial = ++last_serial_, .cell = cell, .window = window, .screen = screen};
    ++windows_[window].views;
    cells_[cell].screens[screen].watchers().push_back({found->second, last_serial_});
  }
  return found->second;
}

// Its screen still lists it until Settle.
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

void Cells::SettleCell(Cell& cell, Book& book) {
  const bool redo_ladder = cell.ladder && WorthRedoing(book.dropped, book.members);
  Rungs rungs;
  ++cell.cut;
  cell.windows.clear();
  cell.reach = 0;
  for (Screen& screen : cell.screens) {
    auto& watchers = screen.watchers();
    watchers.erase(std::remove_if(watchers.begin(), watchers.end(),
                                  [&](const Screen::Watcher& watcher) {
                                    return views_[watcher.view].serial != watcher.serial;
                                  }),
                   watchers.end());
    screen.Disarm();
    for (Screen::Watcher& watcher : watchers) {
      View& view = views_[watcher.view];
      SettleView(view);
      const int64_t longest = window(view.window).longest();
      screen.Arm(watcher, view.loosest, longest);
      cell.windows.push_back(view.window);
      cell.reach = std::max(cell.reach, longest);
      if (!redo_ladder) continue;
      for (const Seat& seat : view.seats) rungs.Add(seat.rung);
    }
  }
  std::ranges::sort(cell.windows);
  cell.windows.erase(std::unique(cell.windows.begin(), cell.windows.end()), cell.windows.end());
  cell.windows.shrink_to_fit();
  if (redo_ladder) {
    cell.ladder->KeepOnly(std::move(rungs));
    book.dropped = 0;
  } else if (cell.ladder) {
    cell.ladder->Settle();
  }
}

}  // namespace weir::windows
