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
#include <optional>
#include <span>
#include <tuple>
#include <vector>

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
  // It wants no window whose guarded aggregate, times the screen's sign, is less.
  double threshold = -std::numeric_limits<double>::infinity();
  MemberId member = 0;
  int64_t newest = kBeginningOfTime;
};

struct View {
  Serial serial = 0;
  CellId cell = 0;
  WindowId window = 0;
  uint32_t screen = 0;  // Of its cell.
  // Slices that start at or before this may be cut otherwise, and no member needs them.
  int64_t newest = kEndOfTime;
  // These three may allow for some members that have gone.
  double loosest = std::numeric_limits<double>::infinity();
  AggregateIds aggregates;
  Rungs rungs;
  absl::btree_set<Seat> seats;
  size_t dropped = 0;  // Members, since `loosest` and `rungs` were exact.
};

struct Cell {
  Serial serial = 0;
  uint32_t cut = 0;  // Changes whenever `windows` may have.
  std::optional<Ladder> ladder;
  absl::InlinedVector<WindowId, 6> windows;
  AggregateIds aggregates;  // It never loses one.
  // Whether a slice has always been a whole window, the same for all members.
  bool direct = false;
  int64_t reach = 0;  // The longest of its windows.
  // A screen keeps its place for as long as the cell lives.
  absl::InlinedVector<Screen, 1> screens;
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
  const AggregateIds& all_aggregates() const { return all_aggregates_; }

  std::span<const CellId> OfIntake(IntakeId intake) const { return intakes_[intake]; }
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
    size_t dropped = 0;  // Members, since the ladder was exact.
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
  uint32_t ScreenFor(Cell& cell, const std::optional<WindowMember::Guard>& guard) const;
  ViewId ViewFor(CellId cell, WindowId window, uint32_t screen);
  void DropView(ViewId id);
  void DropCell(CellId id);
  void Touch(CellId id);
  void SettleCell(Cell& cell, Book& book);

  uint32_t time_column_;
  std::vector<Type> input_;
  std::vector<Type> key_types_;
  std::deque<AggregateCall> calls_;
  AggregateIds all_aggregates_;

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
