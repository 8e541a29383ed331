// Takes rows in: holds them as they are, or adds them to the open slices of their groups.
#pragma once

#include <cstdint>
#include <vector>

#include "stems/windows/held_rows.h"
#include "stems/windows/window_state.h"

namespace weir::windows {

// It holds no state of a SteM, only room to work in. With many cells nearly every row misses the
// cache, so it works in passes, each of which fetches ahead for the next.
class Slicer {
 public:
  void Insert(const Changes& changes, WindowState& state);

 private:
  // A row and a cell that takes it.
  struct Entry {
    const Cell* cell = nullptr;
    Rung height = 0;
    int64_t time = 0;
    uint32_t row = 0;
    CellId id = 0;
  };
  struct KnownPane {
    uint64_t call = 0;  // Of Insert. It holds for no other.
    Window::Span span;
  };

  // Lists entries from `row` on, and returns the row that it stopped at.
  uint32_t ListEntries(const Changes& changes, uint32_t row, const Cells& cells);
  // Drops the entries that are in no range.
  void FindHeights(const Batch& rows);
  void FindGroups(const Batch& rows, WindowState& state);
  void FetchAhead(size_t entry, const WindowState& state);
  bool Hold(const Batch& rows, const Entry& entry, GroupId group, WindowState& state);
  StateId SliceFor(const Entry& entry, GroupId id, WindowState& state);
  Window::Span SpanAround(int64_t time, const Cell& cell, const Cells& cells);

  std::vector<Entry> entries_;
  bool any_ladder_ = false;
  bool any_holds_ = false;
  bool any_null_ = false;  // In `columns_`.
  size_t watches_fetched_ = 0;
  size_t rows_fetched_ = 0;
  // By entry.
  std::vector<uint32_t> rows_;
  std::vector<Serial> serials_;
  std::vector<GroupId> groups_;

  std::vector<WordColumn> columns_;  // By column of the input, for those that are held.
  std::vector<KnownPane> panes_;     // By window.
  uint64_t calls_ = 0;
  Arena arena_;
};

}  // namespace weir::windows
