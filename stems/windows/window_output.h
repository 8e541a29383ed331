// Turns closed windows into rows, for the members whose guards they pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/arena.h"
#include "stems/windows/cells.h"
#include "stems/windows/panes.h"
#include "stems/windows/state_pool.h"

namespace weir::windows {

// Lives for one call of Advance, which ends with Flush.
class WindowOutput {
 public:
  WindowOutput(const Cells& cells, const StatePool& pool, Emit emit)
      : cells_(cells), pool_(pool), emit_(emit) {}

  // `totals` are as Panes::Total gives them. It copies the key.
  void Add(const View& view, std::string_view key, Window::Span window,
           std::span<const Bucket> totals);
  // The states that it was given must be merged by now, and are not needed afterwards.
  void Flush();

  size_t waiting() const { return results_.size(); }

 private:
  // For the members of a view whose rungs are from `lowest` to the bucket's floor.
  struct Result {
    const View* view = nullptr;
    std::string_view key;
    Window::Span window;
    Rung lowest = 0;
    Bucket bucket;
  };

  // Of each result's guarded aggregate, oriented; infinity where it rules nothing out.
  std::vector<double> Estimates() const;
  void Deliver(uint32_t result, double estimate);
  Vector Finish(uint32_t aggregate);
  void EmitRows();

  const Cells& cells_;
  const StatePool& pool_;
  Emit emit_;
  Arena keys_;
  std::vector<Result> results_;
  // Of the rows that wait to be emitted.
  std::vector<MemberId> row_members_;
  std::vector<uint32_t> row_results_;
  Arena values_;
};

}  // namespace weir::windows
