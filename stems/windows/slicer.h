// Puts rows into the open slices of their groups.
#pragma once

#include <cstdint>
#include <vector>

#include "stems/windows/window_state.h"

namespace weir::windows {

// It holds no state of a SteM, only room to work in.
class Slicer {
 public:
  void Insert(const Changes& changes, WindowState& state);

 private:
  // A row and a cell that takes it.
  struct Entry {
    Rung floor = 0;
    int64_t time = 0;
    CellId cell = 0;
  };
  struct KnownPane {
    uint64_t call = 0;  // Of Insert. It holds for no other.
    Window::Span span;
  };

  void AddEntries(const Changes& changes, WindowState& state);
  StateId Open(const Entry& entry, GroupId id, WindowState& state);
  Window::Span SliceAround(int64_t time, const Cell& cell, const Cells& cells);

  std::vector<Entry> entries_;
  std::vector<uint32_t> rows_;
  std::vector<Serial> serials_;
  std::vector<GroupId> groups_;
  std::vector<KnownPane> panes_;  // By window.
  uint64_t calls_ = 0;
  Arena arena_;
};

}  // namespace weir::windows
