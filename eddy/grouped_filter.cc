#include "eddy/grouped_filter.h"

#include <algorithm>
#include <chrono>

namespace weir {
namespace {

constexpr uint32_t kMinSampleRows = 256;
constexpr uint32_t kMaxSampleRows = 4096;
// A segment is merged with later ones once it is less than this many times their size.
constexpr size_t kMergeRatio = 4;
constexpr size_t kMaxSegments = 3;
// A good index misses this often on a row.
constexpr uint64_t kToleratedMissesPerRow = 8;
// What a rebuild costs, in misses.
constexpr uint64_t kRebuildCostPerFilter = 100;
constexpr uint64_t kRebuildCostAtLeast = 200'000;

}  // namespace

QuerySlot GroupedFilter::Add(const ExprPtr& condition) {
  if (free_slots_.empty()) {
    free_slots_.push_back(filters_.size());
    filters_.emplace_back();
    live_.resize(BlockOf(free_slots_.back()) + 1);
  }
  const QuerySlot slot = free_slots_.back();
  filters_[slot] = CompileFilter(condition, terms_);
  free_slots_.pop_back();
  live_[BlockOf(slot)] |= BitOf(slot);
  ++live_count_;
  if (filter(slot).always_holds()) ++unconditional_count_;
  added_.push_back(slot);
  return slot;
}

void GroupedFilter::Drop(QuerySlot slot) {
  live_[BlockOf(slot)] &= ~BitOf(slot);
  --live_count_;
  if (filter(slot).always_holds()) --unconditional_count_;
  ++dropped_count_;
}

bool GroupedFilter::NeedsMaintenance() const {
  return AwaitsIndexing() || RebuildFinished() || (!rebuild_ && DueRebuild());
}

bool GroupedFilter::AwaitsIndexing() const {
  return !added_.empty() || (!rebuild_ && !segments_.empty() && segments_.back().sampled_rows == 0);
}

void GroupedFilter::Maintain(RecentRows recent_rows) {
  if (RebuildFinished()) {
    Replace(rebuild_->first, rebuild_->last, rebuild_->segment.get());
    rebuild_.reset();
    excess_misses_ = rows_ = 0;
  }
  IndexAdded(recent_rows);
  if (rebuild_) return;
  const std::optional<size_t> first = DueRebuild();
  if (!first) return;
  if (HasDrifted()) {
    // If the last rebuild did not help, this one may not either: wait longer for the next.
    const double misses_per_row = static_cast<double>(excess_misses_) / static_cast<double>(rows_);
    patience_ = misses_per_row >= last_drift_misses_per_row_ / 2 ? patience_ * 2 : 1;
    last_drift_misses_per_row_ = misses_per_row;
  }
  rebuild_ = {*first, segments_.size(), Build(std::launch::async, *first, recent_rows)};
}

void GroupedFilter::AwaitRebuild() const {
  if (rebuild_) rebuild_->segment.wait();
}

bool GroupedFilter::RebuildFinished() const {
  return rebuild_ &&
         rebuild_->segment.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// The ski-rental rule: rebuild once misses have cost as much as a rebuild would. An index that was
// planned from the first few rows of a quiet feed is also replaced, once there are enough.
bool GroupedFilter::HasDrifted() const {
  if (segments_.front().sampled_rows < kMinSampleRows && rows_ / patience_ > kMaxSampleRows)
    return true;
  return excess_misses_ / patience_ > kRebuildCostAtLeast + (live_count_ * kRebuildCostPerFilter);
}

std::optional<size_t> GroupedFilter::DueRebuild() const {
  if (segments_.empty()) return std::nullopt;
  if (HasDrifted() || dropped_count_ * kMergeRatio > live_count_) return 0;
  if (segments_.size() <= kMaxSegments) return std::nullopt;
  size_t first = segments_.size() - 2;
  size_t merged = segments_[first].slots.size() + segments_.back().slots.size();
  for (; first > 0 && segments_[first - 1].slots.size() < merged * kMergeRatio; --first) {
    merged += segments_[first - 1].slots.size();
  }
  return first;
}

void GroupedFilter::IndexAdded(RecentRows recent_rows) {
  bool has_rows = false;
  recent_rows(1, [&](const Batch&) { has_rows = true; });

  size_t first = segments_.size();
  size_t absorbed = 0;
  for (; first > (rebuild_ ? rebuild_->last : 0); --first) {
    const Segment& segment = segments_[first - 1];
    const size_t size = segment.slots.size();
    const bool planned_blind = segment.sampled_rows == 0 && has_rows;
    const bool cheap = !added_.empty() && absorbed + size <= std::max(merge_limit_, added_.size());
    if (!planned_blind && !cheap) break;
    absorbed += size;
  }
  if (added_.empty() && first == segments_.size()) return;
  // The new filters take part as a segment that has no index yet.
  segments_.push_back({.slots = std::exchange(added_, {})});
  Replace(first, segments_.size(), Build(std::launch::deferred, first, recent_rows).get());
}

std::future<Segment> GroupedFilter::Build(std::launch launch, size_t first_segment,
                                          RecentRows recent_rows) const {
  std::vector<QuerySlot> slots;
  for (const Segment& segment : std::span(segments_).subspan(first_segment)) {
    std::ranges::copy_if(segment.slots, std::back_inserter(slots),
                         [&](QuerySlot slot) { return IsLive(slot); });
  }
  if (!std::ranges::is_sorted(slots)) std::ranges::sort(slots);
  std::vector<const FilterNode*> filters(slots.size());
  std::ranges::transform(slots, filters.begin(),
                         [&](QuerySlot slot) { return filters_[slot].get(); });

  Sample sample(terms_);
  recent_rows(std::clamp<size_t>(slots.size(), kMinSampleRows, kMaxSampleRows),
              [&](const Batch& batch) { sample.Add(terms_, batch); });
  return std::async(launch, [slots = std::move(slots), filters = std::move(filters),
                             sample = std::move(sample), stop = stop_.get_token()]() mutable {
    return Segment::Build(std::move(slots), filters, std::move(sample), stop);
  });
}

// Filters that were left out of the new segment are now in no index, and can be freed.
void GroupedFilter::Replace(size_t first, size_t last, Segment segment) {
  const auto begin = segments_.begin() + static_cast<ptrdiff_t>(first);
  const auto end = segments_.begin() + static_cast<ptrdiff_t>(last);
  for (const Segment& old : std::span(begin, end)) {
    for (const QuerySlot slot : old.slots) {
      if (!IsLive(slot) && !std::ranges::binary_search(segment.slots, slot)) Reclaim(slot);
    }
  }
  const auto gap = segments_.erase(begin, end);
  if (!segment.slots.empty()) segments_.insert(gap, std::move(segment));
}

void GroupedFilter::Reclaim(QuerySlot slot) {
  ReleaseFilter(std::move(filters_[slot]), terms_);
  free_slots_.push_back(slot);
  --dropped_count_;
}

void GroupedFilter::Probe(BatchKeys& keys, Tree::Scratch& scratch, Candidates& candidates) const {
  for (const Segment& segment : segments_) {
    segment.points.Probe(keys, candidates.matches);
    segment.tree.Probe(keys, scratch, candidates);
    segment.scan.Probe(keys, candidates);
  }
}

void GroupedFilter::ReportMisses(uint64_t rows, uint64_t misses) const {
  rows_.fetch_add(rows, std::memory_order_relaxed);
  const uint64_t tolerated = rows * kToleratedMissesPerRow;
  if (misses > tolerated) excess_misses_.fetch_add(misses - tolerated, std::memory_order_relaxed);
}

const Segment& GroupedFilter::SegmentOf(QuerySlot slot) const {
  return *std::ranges::find_if(segments_, [slot](const Segment& segment) {
    return std::ranges::binary_search(segment.slots, slot);
  });
}

}  // namespace weir
