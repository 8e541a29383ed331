// How the members of a WindowOperator share their work. All of its SteMs read this.
//
// The members of an intake whose ranges differ only in their constants share a cell, which takes
// each row once, into a slice of time that none of their windows cuts. Those of a cell with the
// same windows and the same guarded aggregate share a view, which puts each window together once.
#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "stems/windows/held_rows.h"
#include "stems/windows/ladder.h"
#include "stems/windows/screen.h"
#include "stems/windows/window_operator.h"

namespace weir::windows {

// These are reused. A serial is not, and so tells whether state belongs to something that has gone.
using CellId = uint32_t;
using ViewId = uint32_t;
using WindowId = uint32_t;
using Serial = uint32_t;

// Numbers of aggregates.
using AggregateIds = absl::InlinedVector<uint32_t, 6>;

// A member, as its view has it.
struct Seat {
  auto operator<=>(const Seat&) const = default;

  Rung rung = 0;  // 0 with no range.
  // It wants no window whose guarded aggregate, negated if it is guarded from below, is less.
  double threshold = -std::numeric_limits<double>::infinity();
  MemberId member = 0;
  int64_t newest = kBeginningOfTime;
};

struct View {
  Serial serial = 0;
  CellId cell = 0;
  WindowId window = 0;
  uint32_t screen = 0;              // Of its cell.
  std::optional<uint32_t> guarded;  // An aggregate.
  bool above = true;
  // Slices that start at or before this may be cut otherwise, and no member needs them.
  int64_t newest = kEndOfTime;
  // These three may allow for some members that have gone.
  double loosest = std::numeric_limits<double>::infinity();
  AggregateIds aggregates;
  Rungs rungs;
  absl::btree_set<Seat> seats;
  size_t dropped = 0;  // Members, since `loosest` and `rungs` were exact.
};

// The views that one screen serves.
struct Audience {
  struct Watcher {
    ViewId view = 0;
    Serial serial = 0;
    double trigger = 0;  // The lowest reading that is an alarm for it.
  };

  std::optional<uint32_t> guarded;  // An aggregate.
  absl::InlinedVector<Watcher, 1> watchers;
};

inline constexpr size_t kCacheLine = 64;

// What a held row needs comes first.
struct alignas(kCacheLine) Cell {
  // Shows each screen a part at `time`. `estimate` takes the index of a screen that reads, and the
  // screen. `alarm` takes the index and the reading, where that may be an alarm for some view.
  template <typename Estimate, typename Alarm>
  void ReadScreens(int64_t time, Levels& levels, Estimate estimate, Alarm alarm) const {
    const double ahead = levels.Advance(time);
    uint32_t index = 0;
    for (const Screen& screen : screens) {
      const double reading = screen.reads()
                                 ? screen.Read(estimate(index, screen), ahead, tolerance, levels)
                                 : Screen::kAlarm;
      if (reading >= screen.trigger()) alarm(index, reading);
      ++index;
    }
  }

  Serial serial = 0;
  // Whether a slice has always been a whole window, the same for all members.
  bool direct = false;
  bool holds = false;  // Whether its groups may hold rows.
  std::unique_ptr<Ladder> ladder;
  HeldRows::Limits limits;  // Its reach is the longest of its windows.
  double tolerance = 0;     // For its screens.
  // These three and `aggregates` only ever grow, at the end.
  absl::InlinedVector<uint16_t, 4> columns;  // That its aggregates read, while they can be held.
  absl::InlinedVector<Screen, 4> screens;
  absl::InlinedVector<Audience, 1> audiences;  // By screen.

  uint32_t cut = 0;  // Changes whenever `windows` may have.
  absl::InlinedVector<WindowId, 6> windows;
  AggregateIds aggregates;
};

class Cells {
 public:
  Cells(uint32_t time, const OperatorInput& input);

  // As in WindowOperator.
  void AddColumn(Type type) { input_.push_back(type); }
  void AddAggregate(const AggregateCall& call);
  void AddMember(MemberId id, const WindowMember& member);
  void DropMember(MemberId id);
  void Settle();

  uint32_t time_column() const { return time_column_; }
  std::span<const Type> input() const { return input_; }
  std::span<const Type> key_types() const { return key_types_; }
  const std::deque<AggregateCall>& calls() const { return calls_; }
  // Those that any cell has held.
  std::span<const uint16_t> held_columns() const { return held_columns_; }
  const AggregateIds& all_aggregates() const { return all_aggregates_; }

  const auto& OfIntake(IntakeId intake) const { return intakes_[intake]; }
  IntakeId IntakeOf(CellId cell) const { return books_[cell].key.intake; }
  const Cell& cell(CellId id) const { return cells_[id]; }
  const View& view(ViewId id) const { return views_[id]; }
  const Window& window(WindowId id) const { return windows_[id].window; }

  size_t views() const { return view_ids_.size(); }
  uint64_t views_dropped() const { return views_dropped_; }

 private:
  struct CellKey {
    bool operator==(const CellKey&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const CellKey& key) {
      return Hash::combine(std::move(hash), key.intake, key.range, key.variant,
                           key.only.value_or(std::pair<WindowId, Rung>()));
    }

    IntakeId intake = 0;
    uint32_t range = 0;    // Its column, side and inclusiveness; 0 for none.
    uint32_t variant = 0;  // Tells apart cells for constants that one ladder cannot hold.
    std::optional<std::pair<WindowId, Rung>> only;  // The one kind of member that it takes.
  };
  // What only changes of members need to know of a cell.
  struct Book {
    CellKey key;
    std::pair<WindowId, Rung> first;  // Of its first member.
    size_t members = 0;
    size_t dropped = 0;    // Members, since the ladder was exact.
    uint16_t totals = 0;   // Leaky buckets.
    bool can_hold = true;  // As far as its aggregates go.
    bool changed = false;
  };
  struct UsedWindow {
    Window window;
    size_t views = 0;
  };
  struct Placement {
    ViewId view = 0;
    Seat seat;
  };

  WindowId WindowFor(const Window& window);
  CellId CellFor(const WindowMember& member, WindowId window, Rung rung);
  uint32_t ScreenFor(CellId id, const std::optional<WindowMember::Guard>& guard);
  void AddToCell(CellId id, uint32_t aggregate);
  ViewId ViewFor(CellId cell, WindowId window, uint32_t screen);
  void DropView(ViewId id);
  void DropCell(CellId id);
  void Touch(CellId id);
  void SettleViews(Cell& cell);
  void SettleLadder(Cell& cell, Book& book);
  void SettleHolding(Cell& cell, const Book& book);

  uint32_t time_column_;
  std::vector<Type> input_;
  std::vector<Type> key_types_;
  std::deque<AggregateCall> calls_;
  AggregateIds all_aggregates_;
  std::vector<uint16_t> held_columns_;

  std::vector<absl::InlinedVector<CellId, 2>> intakes_;
  std::vector<Cell> cells_;
  std::vector<Book> books_;
  std::vector<View> views_;
  std::vector<UsedWindow> windows_;
  std::vector<Placement> members_;
  std::vector<CellId> free_cells_;
  std::vector<ViewId> free_views_;
  std::vector<WindowId> free_windows_;
  absl::flat_hash_map<CellKey, CellId> cell_ids_;
  absl::flat_hash_map<std::tuple<CellId, WindowId, uint32_t>, ViewId> view_ids_;
  absl::flat_hash_map<Window, WindowId> window_ids_;
  std::vector<CellId> changed_;
  Serial last_serial_ = 0;
  uint64_t views_dropped_ = 0;
};

}  // namespace weir::windows
