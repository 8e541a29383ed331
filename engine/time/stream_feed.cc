#include "engine/time/stream_feed.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace weir {

using enum PartitionEvent::Kind;

void StreamFeed::Add(std::string name, std::unique_ptr<Source> source) {
  Attached& attached =
      *sources_.emplace_back(std::make_unique<Attached>(std::move(name), std::move(source)));
  by_source_[attached.source.get()] = &attached;
  if (attached.source->is_repeatable()) {
    files_.push_back(&attached);
  } else {
    others_.push_back(&attached);
  }
  TakeChanges(attached);
  ForgetEnded();
}

void StreamFeed::Drop(std::string_view name) {
  const auto is_dropped = [name](const auto& attached) { return attached->name == name; };
  for (const std::unique_ptr<Attached>& attached : sources_) {
    if (!is_dropped(attached)) continue;
    for (const auto& [id, partition] : attached->partitions) End(*partition);
    by_source_.erase(attached->source.get());
  }
  std::erase_if(files_, is_dropped);
  std::erase_if(others_, is_dropped);
  std::erase_if(sources_, is_dropped);
  ForgetEnded();
}

void StreamFeed::SetPacer(std::shared_ptr<Pacer> pacer) {
  pacer_ = std::move(pacer);
  if (!pacer_) return;
  for (const std::unique_ptr<Attached>& attached : sources_) {
    for (const auto& [id, partition] : attached->partitions) pacer_->Add(partition);
  }
}

Reading StreamFeed::Read(int64_t clock) {
  if (pacer_) return pacer_->Read(clock, events_);
  Reading reading;
  const size_t turns = others_.size() + (files_.empty() ? 0 : 1);
  for (size_t tried = 0; tried < turns && !reading.chunk; ++tried) {
    const size_t turn = turn_++ % turns;
    reading = ReadAny(turn < others_.size() ? *others_[turn] : *files_.front());
  }
  ForgetEnded();
  return reading;
}

Reading StreamFeed::ReadAny(Attached& attached) {
  std::shared_ptr<const Chunk> chunk = attached.source->ReadAny();
  if (!chunk) {
    TakeChanges(attached);
    return {};
  }
  const PartitionId id = chunk->partition();
  if (id >= attached.opened) TakeOpened(attached);
  return {attached.partitions.at(id), std::move(chunk)};
}

void StreamFeed::Note(const Reading& reading, int64_t clock) {
  OpenPartition& partition = *reading.from;
  partition.begun = true;
  if (reading.chunk) {
    partition.empty_since.reset();
    const bool was_idle = partition.idle;
    SetIdle(partition, false);
    // Others may have woken at the same moment, and these rows must not make theirs late.
    if (was_idle) Review(clock);
  }
  TakeChanges(*by_source_.at(partition.source));
  ForgetEnded();
}

void StreamFeed::Review(int64_t clock) {
  size_t idle = 0;
  int64_t silent_until = kEndOfTime;
  for (Attached* attached : others_) {
    TakeChanges(*attached);
    if (!rules_.tracks_partitions() || !rules_.idle_timeout) continue;
    for (const auto& [id, partition] : attached->partitions) {
      const std::optional<int64_t> empty_until = ReviewIdleness(*partition, clock);
      if (!empty_until) continue;
      ++idle;
      silent_until = std::min(silent_until, *empty_until);
    }
  }
  ForgetEnded();
  if (rules_.follow_clock && idle > 0 && idle == names_.size() && silent_until > silent_until_) {
    silent_until_ = silent_until;
    events_.push_back({{.stream = stream_.name}, kSilent, silent_until});
  }
}

std::optional<int64_t> StreamFeed::ReviewIdleness(OpenPartition& partition, int64_t clock) {
  const Backlog backlog = partition.source->Measure(partition.id);
  if (!backlog.empty_ago) {
    partition.empty_since.reset();
    SetIdle(partition, false);
    return std::nullopt;
  }
  const int64_t empty_until = clock - backlog.empty_ago->count();
  if (!partition.empty_since) partition.empty_since = clock;
  // Even with no timeout, it is not idle in the step that has its rows.
  const int64_t timeout = std::max<int64_t>(*rules_.idle_timeout, 1);
  if (empty_until - *partition.empty_since >= timeout) SetIdle(partition, true);
  return partition.idle ? std::optional(empty_until) : std::nullopt;
}

void StreamFeed::SetIdle(OpenPartition& partition, bool idle) {
  if (std::exchange(partition.idle, idle) != idle)
    events_.push_back({partition.partition, idle ? kIdle : kOpened});
}

void StreamFeed::TakeChanges(Attached& attached) {
  TakeOpened(attached);
  for (const PartitionId id : std::exchange(attached.ending, {}))
    End(*attached.partitions.extract(id).mapped());
}

void StreamFeed::TakeOpened(Attached& attached) {
  const PartitionChanges changes = attached.source->TakeChanges();
  attached.ending.insert(attached.ending.end(), changes.ended.begin(), changes.ended.end());
  for (const std::string& name : changes.opened) {
    std::string unique = name;
    for (size_t copy = 2; !names_.insert(unique).second; ++copy)
      unique = fmt::format("{} ({})", name, copy);
    const PartitionId id = attached.opened++;
    const auto& partition = attached.partitions[id] = std::make_shared<OpenPartition>(
        OpenPartition{{stream_.name, std::move(unique)}, &stream_, attached.source.get(), id});
    events_.push_back({partition->partition, kOpened});
    if (pacer_) pacer_->Add(partition);
  }
}

void StreamFeed::End(OpenPartition& partition) {
  partition.ended = true;
  names_.erase(partition.partition.name);
  events_.push_back({partition.partition, kEnded});
}

// A file that ends out of turn stays until those before it have ended.
void StreamFeed::ForgetEnded() {
  const auto has_ended = [](const Attached* attached) {
    return attached->partitions.empty() && attached->source->ended();
  };
  while (!files_.empty() && has_ended(files_.front())) files_.pop_front();
  std::erase_if(others_, has_ended);
}

bool StreamFeed::IsLoading() {
  if (!stream_.is_table) return false;
  for (Attached* attached : others_) {
    if (attached->loaded) continue;
    if (!attached->source->is_live()) return true;
    for (const auto& [id, partition] : attached->partitions) {
      const Backlog backlog = attached->source->Measure(id);
      if (backlog.is_behind && !backlog.is_past_opening) return true;
    }
    attached->loaded = true;
  }
  return !files_.empty();
}

bool StreamFeed::is_live() const {
  return std::ranges::any_of(others_, [](const Attached* one) { return one->source->is_live(); });
}

std::optional<Extent> StreamFeed::extent() const {
  Extent sum;
  for (const std::unique_ptr<Attached>& attached : sources_) {
    const std::optional<Extent> extent = attached->source->extent();
    if (!extent) return std::nullopt;
    sum.read += extent->read;
    sum.total += extent->total;
  }
  return sum;
}

}  // namespace weir
