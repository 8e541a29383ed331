#include "stems/windows/panes.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

namespace weir::windows {

void Tally::Start(const View& view) {
  view_ = &view;
  if (by_rung_.size() < view.rungs.size()) by_rung_.resize(view.rungs.size(), kNoState);
}

void Tally::Add(std::span<const Word> rows, uint32_t stride, const Cell& cell) {
  const Rungs& rungs = view_->rungs;
  const bool ranged = cell.ladder != nullptr;
  const Rung lowest = rungs[0];
  std::array<const Word*, kBatchRows> taken;
  std::array<StateId, kBatchRows> states;
  while (!rows.empty()) {
    size_t count = 0;
    for (; !rows.empty() && count < kBatchRows; rows = rows.subspan(stride)) {
      taken[count] = rows.data();
      count += static_cast<size_t>(!ranged || rows[1] >= lowest);
    }
    if (count == 0) return;
    if (rungs.size() == 1) {
      std::fill_n(states.begin(), count, StateOf(0));
    } else {
      // Two loops, so that the searches overlap.
      for (size_t i = 0; i < count; ++i) states[i] = rungs.CountUpTo(taken[i][1]) - 1;
      for (size_t i = 0; i < count; ++i) states[i] = StateOf(states[i]);
    }
    pool_.AddRows(unpacker_.Unpack({taken.data(), count}, ranged ? 2 : 1, stride, cell.columns),
                  {states.data(), count}, view_->aggregates);
  }
}

void Tally::Add(const Bucket& bucket) {
  const uint32_t count = view_->rungs.CountUpTo(bucket.floor);
  if (count > 0) pool_.QueueMerge(bucket.state, StateOf(count - 1), view_->aggregates);
}

void Tally::Adopt(const Bucket& bucket) {
  const uint32_t count = view_->rungs.CountUpTo(bucket.floor);
  if (count > 0 && by_rung_[count - 1] == kNoState) {
    by_rung_[count - 1] = bucket.state;
    used_.push_back(count - 1);
    return;
  }
  Add(bucket);
  pool_.Release(bucket.state, view_->aggregates);
}

Buckets Tally::Take() {
  std::ranges::sort(used_);
  Buckets buckets;
  buckets.reserve(used_.size());
  for (const uint32_t rung : used_) {
    buckets.push_back({view_->rungs[rung], std::exchange(by_rung_[rung], kNoState)});
  }
  used_.clear();
  return buckets;
}

void Panes::Push(int64_t start, Tally& tally) {
  Buckets buckets = tally.Take();
  if (buckets.empty()) return;
  // Only now is the pane before it known to be complete.
  while (Join(tally)) {
  }
  Append({.start = start, .buckets = std::move(buckets)});
}

void Panes::Reopen(int64_t start, Tally& tally) {
  if (nodes_.size() == first_ || nodes_.back().start != start) return;
  for (const Bucket& bucket : nodes_.back().buckets) tally.Adopt(bucket);
  buckets_ -= nodes_.back().buckets.size();
  nodes_.pop_back();
}

void Panes::DropBefore(int64_t start, StatePool& pool, std::span<const uint32_t> aggregates) {
  for (; first_ < nodes_.size() && nodes_[first_].start < start; ++first_) {
    Buckets& buckets = nodes_[first_].buckets;
    for (const Bucket& bucket : buckets) pool.Release(bucket.state, aggregates);
    buckets_ -= buckets.size();
    buckets.clear();
  }
  if (size_t{first_} * 2 >= nodes_.size()) {
    nodes_.erase(nodes_.begin(), nodes_.begin() + std::exchange(first_, 0));
  }
}

Buckets Panes::Total(Tally& tally) const {
  absl::InlinedVector<const Node*, 8 * kFanOut> cover;
  for (size_t end = nodes_.size(); end > first_;) {
    const Node& node = nodes_[--end];
    if (node.descendants > end - first_) continue;
    cover.push_back(&node);
    end -= node.descendants;
  }
  if (cover.size() == 1 && cover[0]->buckets.size() == 1) return cover[0]->buckets;

  for (const Node* node : std::views::reverse(cover)) {
    for (const Bucket& bucket : node->buckets) tally.Add(bucket);
  }
  Buckets total = tally.Take();
  const AggregateIds& aggregates = tally.view().aggregates;
  for (size_t i = total.size(); i-- > 0;) {
    if (i > 0) tally.pool().QueueMerge(total[i].state, total[i - 1].state, aggregates);
    tally.pool().Release(total[i].state, aggregates);
  }
  return total;
}

size_t Panes::BytesOfStates(const StatePool& pool) const {
  size_t bytes = 0;
  for (const Node& node : nodes_) {
    for (const Bucket& bucket : node.buckets) bytes += pool.BytesOf(bucket.state);
  }
  return bytes;
}

void Panes::Save(const StatePool& pool, ByteWriter& out) const {
  out.Write<uint64_t>(nodes_.size() - first_);
  for (const Node& node : std::span(nodes_).subspan(first_)) {
    out.Write(node.start);
    out.Write(node.descendants);
    out.Write<uint64_t>(node.buckets.size());
    for (const Bucket& bucket : node.buckets) {
      out.Write(bucket.floor);
      pool.Save(bucket.state, out);
    }
  }
}

void Panes::Load(StatePool& pool, ByteReader& in) {
  for (auto nodes = in.Read<uint64_t>(); nodes > 0; --nodes) {
    Node node{.start = in.Read<int64_t>(), .descendants = in.Read<uint32_t>()};
    for (auto buckets = in.Read<uint64_t>(); buckets > 0; --buckets) {
      node.buckets.push_back({in.Read<Rung>(), pool.Load(in)});
    }
    Append(std::move(node));
  }
}

void Panes::Append(Node node) {
  buckets_ += node.buckets.size();
  nodes_.push_back(std::move(node));
}

bool Panes::Join(Tally& tally) {
  if (nodes_.size() == first_) return false;
  const size_t stride = nodes_.back().descendants + 1;
  if (nodes_.size() - first_ < kFanOut * stride) return false;
  const size_t begin = nodes_.size() - (kFanOut * stride);
  const auto child = [&](size_t i) -> const Node& {
    return nodes_[begin + ((i + 1) * stride) - 1];
  };
  for (size_t i = 0; i < kFanOut; ++i) {
    if (child(i).descendants + 1 != stride) return false;
  }
  for (size_t i = 0; i < kFanOut; ++i) {
    for (const Bucket& bucket : child(i).buckets) tally.Add(bucket);
  }
  Append({child(0).start, static_cast<uint32_t>(kFanOut * stride), tally.Take()});
  return true;
}

}  // namespace weir::windows
