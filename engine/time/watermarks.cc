#include "engine/time/watermarks.h"

#include <algorithm>

namespace weir {

void Watermarks::AddStream(const StreamDefinition& stream) {
  const std::scoped_lock lock(mutex_);
  streams_.try_emplace(stream.name, stream);
}

void Watermarks::DropStream(const StreamDefinition& stream) {
  const std::scoped_lock lock(mutex_);
  unsettled_.erase(stream.name);
  streams_.erase(stream.name);
}

Watermarks::Passage Watermarks::Advance(const Arrival& arrival, const RowTimes& times) {
  const std::scoped_lock lock(mutex_);
  clock_ = std::max(clock_, arrival.clock);
  Passage passage;
  for (const PartitionEvent& event : arrival.events) {
    if (StreamTime* stream = Touch(event.partition.stream)) stream->Apply(event, clock_);
  }
  if (StreamTime* stream = times.has_rows() ? Touch(arrival.partition.stream) : nullptr)
    stream->Admit(arrival.partition.name, times, clock_, passage.late);
  if (arrival.last) {
    for (const auto& [name, stream] : streams_) Touch(name)->Finish();
  }
  for (const auto& [name, stream] : unsettled_) {
    if (stream->Settle(clock_)) passage.moved.push_back(&stream->definition());
  }
  std::erase_if(unsettled_, [this](const auto& entry) { return !entry.second->IsAheadOf(clock_); });
  return passage;
}

StreamTime* Watermarks::Touch(std::string_view name) {
  const auto found = streams_.find(name);
  if (found == streams_.end()) return nullptr;
  return unsettled_[found->first] = &found->second;
}

int64_t Watermarks::watermark(const StreamDefinition& stream) const {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(stream.name);
  return found == streams_.end() ? kBeginningOfTime : found->second.watermark(clock_);
}

int64_t Watermarks::newest(const StreamDefinition& stream) const {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(stream.name);
  return found == streams_.end() ? kBeginningOfTime : found->second.newest();
}

int64_t Watermarks::newest(const Partition& partition) const {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(partition.stream);
  return found == streams_.end() ? kBeginningOfTime : found->second.newest(partition.name);
}

int64_t Watermarks::clock() const {
  const std::scoped_lock lock(mutex_);
  return clock_;
}

std::vector<Holder> Watermarks::holders() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Holder> holders;
  for (const auto& [name, stream] : streams_) {
    if (std::optional<Holder> holder = stream.holder(clock_)) holders.push_back(std::move(*holder));
  }
  return holders;
}

std::vector<Partition> Watermarks::partitions() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Partition> partitions;
  for (const auto& [name, stream] : streams_) stream.ListPartitions(partitions);
  return partitions;
}

void Watermarks::Save(ByteWriter& out) const {
  const std::scoped_lock lock(mutex_);
  out.Write(clock_);
  for (const auto& [name, stream] : streams_) stream.Save(out);
}

void Watermarks::Load(ByteReader& in) {
  const std::scoped_lock lock(mutex_);
  clock_ = in.Read<int64_t>();
  for (const auto& [name, stream] : streams_) Touch(name)->Load(in);
}

}  // namespace weir
