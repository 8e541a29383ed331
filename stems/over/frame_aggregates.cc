#include "stems/over/frame_aggregates.h"

#include <algorithm>
#include <utility>

namespace weir {
namespace {

constexpr size_t kManyMerges = size_t{16} * kBatchRows;

}  // namespace

FrameAggregates::FrameAggregates(const OverPlan& plan) : plan_(plan), frames_(plan.frames.size()) {
  for (size_t frame = 0; frame < frames_.size(); ++frame) {
    for (const size_t call : plan.frames[frame].aggregates) {
      frames_[frame].accumulators.push_back(
          Accumulators::Make(plan.spec.calls[call].call, plan.input.types, false));
    }
  }
}

void FrameAggregates::ForEachAggregate(auto visit) const {
  for (const Work& work : frames_) {
    for (const auto& aggregate : work.accumulators) visit(*aggregate);
  }
}

StateId FrameAggregates::NewState() {
  if (unused_.empty()) return limit_++;
  const StateId state = unused_.back();
  unused_.pop_back();
  return state;
}

StateId FrameAggregates::NewResult() {
  freed_.push_back(NewState());
  return freed_.back();
}

void FrameAggregates::Resize() {
  if (std::exchange(resized_to_, limit_) == limit_) return;
  ForEachAggregate([&](Accumulators& aggregate) { aggregate.Resize(limit_); });
}

void FrameAggregates::Fill(const Batch& rows, StateIds states) {
  Resize();
  ForEachAggregate([&](Accumulators& aggregate) { aggregate.Add(rows, {}, states, {}); });
}

void FrameAggregates::Request(size_t frame, const OverPartition& partition, RowCursor& cursor) {
  Work& work = frames_[frame];
  if (work.accumulators.empty()) return;
  const auto state = [&](int64_t row) { return partition.rows.note(row).state; };
  const StateId result = NewResult();
  work.results.push_back(result);
  if (plan_.frames[frame].recomputed) {
    for (int64_t row = cursor.start; row < cursor.end; ++row) work.Merge(state(row), result);
    return;
  }
  if (cursor.start > cursor.split) {
    for (int64_t row = cursor.end - 1; row > cursor.start; --row)
      work.Merge(state(row), state(row - 1));
    cursor.split = cursor.end;
    Free(std::exchange(cursor.back, kNoState));
  } else if (cursor.filled < cursor.end) {
    if (cursor.back == kNoState) cursor.back = NewState();
    for (int64_t row = cursor.filled; row < cursor.end; ++row) work.Merge(state(row), cursor.back);
  }
  if (cursor.start < cursor.split) work.Merge(state(cursor.start), result);
  if (cursor.back != kNoState) work.Merge(cursor.back, result);
}

bool FrameAggregates::crowded() const {
  return std::ranges::any_of(frames_,
                             [](const Work& work) { return work.from.size() > kManyMerges; });
}

void FrameAggregates::Finish(std::span<Vector> results, Arena& arena) {
  Resize();
  for (size_t frame = 0; frame < frames_.size(); ++frame) {
    Work& work = frames_[frame];
    for (size_t i = 0; i < work.accumulators.size(); ++i) {
      Accumulators& accumulators = *work.accumulators[i];
      accumulators.Merge(accumulators, work.from, work.to);
      results[plan_.frames[frame].aggregates[i]] = accumulators.Finish(work.results, arena);
    }
    work.from.clear();
    work.to.clear();
    work.results.clear();
  }
  ClearFreed();
}

void FrameAggregates::ClearFreed() {
  ForEachAggregate([&](Accumulators& aggregate) { aggregate.Clear(freed_); });
  unused_.insert(unused_.end(), freed_.begin(), freed_.end());
  freed_.clear();
}

void FrameAggregates::Sweep() {
  if (unused_.size() + freed_.size() < limit_) {
    ClearFreed();
    return;
  }
  for (Work& work : frames_) {
    for (const auto& accumulators : work.accumulators) accumulators->KeepOnly({});
    work = {.accumulators = std::move(work.accumulators)};
  }
  limit_ = resized_to_ = 0;
  unused_ = std::vector<StateId>();
  freed_ = std::vector<StateId>();
}

size_t FrameAggregates::bytes() const {
  size_t ids = unused_.capacity() + freed_.capacity();
  size_t bytes = 0;
  for (const Work& work : frames_) {
    ids += work.from.capacity() + work.to.capacity() + work.results.capacity();
    for (const auto& accumulators : work.accumulators) bytes += accumulators->bytes();
  }
  return bytes + (ids * sizeof(StateId));
}

size_t FrameAggregates::BytesOf(StateId state) const {
  if (state == kNoState) return 0;
  size_t bytes = 0;
  ForEachAggregate([&](Accumulators& aggregate) { bytes += aggregate.BytesOf(state); });
  return bytes;
}

void FrameAggregates::Save(StateId state, ByteWriter& out) const {
  out.Write(state != kNoState);
  if (state == kNoState) return;
  ForEachAggregate([&](const Accumulators& aggregate) { aggregate.Save(state, out); });
}

StateId FrameAggregates::Load(ByteReader& in) {
  if (!in.Read<bool>()) return kNoState;
  const StateId state = NewState();
  Resize();
  ForEachAggregate([&](Accumulators& aggregate) { aggregate.Load(state, in); });
  return state;
}

}  // namespace weir
