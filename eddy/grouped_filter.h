// The filters of every query on one stream, indexed together.
//
// The index is a few immutable segments. New queries get a small segment at once, and dropping one
// clears a bit. Large merges, and rebuilds after the data has drifted, run in the background and
// are swapped in between steps.
#pragma once

#include <absl/functional/function_ref.h>

#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <stop_token>
#include <vector>

#include "eddy/filter/batch_keys.h"
#include "eddy/filter/filter.h"
#include "eddy/index/segment.h"
#include "eddy/lineage.h"

namespace weir {

// Hands about `rows` recent rows of the stream to `take`, or as many as there are.
using RecentRows =
    absl::FunctionRef<void(uint32_t rows, absl::FunctionRef<void(const Batch&)> take)>;

// Any number of workers may call its const members at once, while nobody calls the others.
class GroupedFilter {
 public:
  // The most filters that a change may re-index while rows wait, besides those that it adds.
  static constexpr size_t kDefaultMergeLimit = 1024;

  explicit GroupedFilter(size_t merge_limit = kDefaultMergeLimit) : merge_limit_(merge_limit) {}
  ~GroupedFilter() { stop_.request_stop(); }

  // Before any Add. A column is otherwise taken never to hold an error.
  void SetFallibleColumns(std::function<bool(uint32_t)> can_fail) {
    terms_.SetFallibleColumns(std::move(can_fail));
  }

  // The query sees rows from the next Maintain on.
  QuerySlot Add(const ExprPtr& condition);
  // It sees no more rows. The slot may be given out again after a later Maintain.
  void Drop(QuerySlot slot);

  // Indexes new filters, takes up a finished rebuild, and starts one that is due.
  void Maintain(RecentRows recent_rows);
  bool NeedsMaintenance() const;
  // Whether some filters have no index, or one that was planned with no rows to go by.
  bool AwaitsIndexing() const;
  // Waits for a rebuild in the background, if there is one. Maintain takes it up.
  void AwaitRebuild() const;

  void Probe(BatchKeys& keys, Tree::Scratch& scratch, Candidates& candidates) const;
  // Workers report how many candidates did not match, which shows when the index has gone stale.
  void ReportMisses(uint64_t rows, uint64_t misses) const;

  const Terms& terms() const { return terms_; }
  const FilterNode& filter(QuerySlot slot) const { return filters_[slot][0]; }
  // A bit for each slot whose query has not been dropped.
  std::span<const uint64_t> live_blocks() const { return live_; }
  size_t size() const { return live_count_; }
  // Whether every query takes every row, as the reader of a plain GROUP BY does.
  bool TakesAll() const { return unconditional_count_ == live_count_ && added_.empty(); }
  // The segment that indexes a query, which has been through Maintain.
  const Segment& SegmentOf(QuerySlot slot) const;

 private:
  // A merge of the segments from `first` to just before `last`, which stay in use meanwhile.
  struct Rebuild {
    size_t first;
    size_t last;
    std::future<Segment> segment;
  };

  bool IsLive(QuerySlot slot) const { return (live_[BlockOf(slot)] & BitOf(slot)) != 0; }
  bool RebuildFinished() const;
  bool HasDrifted() const;
  // The first segment of a merge that is due.
  std::optional<size_t> DueRebuild() const;

  void IndexAdded(RecentRows recent_rows);
  std::future<Segment> Build(std::launch launch, size_t first_segment,
                             RecentRows recent_rows) const;
  void Replace(size_t first, size_t last, Segment segment);
  void Reclaim(QuerySlot slot);

  size_t merge_limit_;
  Terms terms_;
  std::vector<Filter> filters_;
  std::vector<uint64_t> live_;
  size_t live_count_ = 0;
  size_t unconditional_count_ = 0;
  size_t dropped_count_ = 0;  // Still in a segment, and so not yet free.
  std::vector<QuerySlot> free_slots_;
  std::vector<QuerySlot> added_;
  std::vector<Segment> segments_;

  // Since the last rebuild for drift.
  mutable std::atomic<uint64_t> excess_misses_ = 0;
  mutable std::atomic<uint64_t> rows_ = 0;
  double last_drift_misses_per_row_ = 0;
  uint64_t patience_ = 1;

  std::stop_source stop_;
  std::optional<Rebuild> rebuild_;  // Last, so that its thread ends before what it reads is freed.
};

}  // namespace weir
