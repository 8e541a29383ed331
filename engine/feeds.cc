#include "engine/feeds.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace weir {
namespace {

// How long a stop or a statement may have to wait for an idle sequencer.
constexpr std::chrono::milliseconds kIdleWait(10);
// Between ticks, and between looks for idle partitions while rows flow.
constexpr int64_t kTickMicros = 20'000;

}  // namespace

void Feeds::Add(std::string name, Stream& stream, std::unique_ptr<Source> source) {
  must_regroup_ = true;
  EntryOf(stream).feed.Add(std::move(name), std::move(source));
}

void Feeds::Drop(std::string_view name) {
  must_regroup_ = true;
  for (auto& [stream, entry] : streams_) entry.feed.Drop(name);
}

void Feeds::DropAllOf(const Stream& stream) {
  must_regroup_ = true;
  const std::string& name = stream.definition.name;
  streams_.erase(name);
  std::erase_if(events_,
                [&](const PartitionEvent& event) { return event.partition.stream == name; });
}

bool Feeds::Reads(const Stream& stream) const {
  const Entry* entry = Find(stream.definition.name);
  return entry != nullptr && entry->feed.has_sources();
}

bool Feeds::IsLive(const Stream& stream) const {
  const Entry* entry = Find(stream.definition.name);
  return entry != nullptr && entry->feed.is_live();
}

void Feeds::SetPaced(const Stream& stream, bool paced) {
  if (std::exchange(EntryOf(stream).paced, paced) != paced) must_regroup_ = true;
}

std::optional<Arrival> Feeds::Poll() {
  if (std::exchange(must_regroup_, false)) Regroup();
  std::erase_if(loading_, [](StreamFeed* feed) { return !feed->IsLoading(); });
  ReadClock();
  Reading reading = ReadInTurn();
  if (!reading.chunk && events_.empty()) {
    Await(reading);
    ReadClock();
    reading = ReadInTurn();
  }
  if (!reading.chunk || clock_ - last_review_ >= kTickMicros) {
    last_review_ = clock_;
    for (StreamFeed* feed : unfinished_) feed->Review(clock_);
    std::erase_if(unfinished_, [](const StreamFeed* feed) { return feed->ended(); });
  }
  const bool ticks = ticking_ && clock_ - last_arrival_ >= kTickMicros;
  if (!reading.chunk && events_.empty() && !ticks) return std::nullopt;
  return MakeArrival(std::move(reading));
}

Arrival Feeds::Tick() {
  ReadClock();
  return {.clock = clock_};
}

bool Feeds::ended() const {
  return events_.empty() &&
         std::ranges::all_of(streams_, [](const auto& entry) { return entry.second.feed.ended(); });
}

std::optional<double> Feeds::progress() const {
  double read = 0;
  double total = 0;
  for (const auto& [name, entry] : streams_) {
    const std::optional<Extent> extent = entry.feed.extent();
    if (!extent) return std::nullopt;
    read += static_cast<double>(extent->read);
    total += static_cast<double>(extent->total);
  }
  return total > 0 ? std::optional(read / total) : std::nullopt;
}

void Feeds::Sample(const Stream& stream, uint32_t rows,
                   absl::FunctionRef<void(const Batch&)> take) const {
  if (const Entry* entry = Find(stream.definition.name))
    entry->recent.Sample(stream.definition, clock_, rows, take);
}

Feeds::Entry& Feeds::EntryOf(const Stream& stream) {
  return streams_.try_emplace(stream.definition.name, stream.definition, events_).first->second;
}

const Feeds::Entry* Feeds::Find(const std::string& stream) const {
  const auto found = streams_.find(stream);
  return found == streams_.end() ? nullptr : &found->second;
}

// Watermarks that were restored may have a later clock.
void Feeds::ReadClock() { clock_ = std::max({clock_, settings_.clock(), watermarks_.clock()}); }

void Feeds::Regroup() {
  const auto finite = std::make_shared<Pacer>(watermarks_);
  unfinished_.clear();
  loading_.clear();
  for (auto& [name, entry] : streams_) {
    StreamFeed& feed = entry.feed;
    if (entry.paced && feed.can_be_paced()) {
      feed.SetPacer(feed.is_live() ? std::make_shared<Pacer>(watermarks_) : finite);
    } else {
      feed.SetPacer(nullptr);
    }
    if (!feed.ended()) unfinished_.push_back(&feed);
    if (feed.IsLoading()) loading_.push_back(&feed);
  }
  // Watermarks that were restored must not wait for a partition that is no longer there.
  for (Partition& partition : watermarks_.partitions()) {
    const Entry* entry = Find(partition.stream);
    if (entry == nullptr || !entry->feed.IsOpen(partition.name))
      events_.push_back({std::move(partition), PartitionEvent::Kind::kEnded});
  }
}

Reading Feeds::ReadInTurn() {
  Reading awaited;
  for (size_t tried = 0; tried < readable().size(); ++tried) {
    Reading reading = readable()[turn_++ % readable().size()]->Read(clock_);
    if (!reading.from) continue;
    streams_.at(reading.from->partition.stream).feed.Note(reading, clock_);
    if (reading.chunk) return reading;
    awaited = std::move(reading);
  }
  return awaited;
}

void Feeds::Await(const Reading& failed) {
  if (failed.from && !failed.from->ended) return failed.from->source->Await(kIdleWait);
  for (const StreamFeed* feed : readable()) {
    if (Source* source = feed->awaitable()) return source->Await(kIdleWait);
  }
}

Arrival Feeds::MakeArrival(Reading reading) {
  last_arrival_ = clock_;
  Arrival arrival = {.clock = clock_, .events = std::exchange(events_, {})};
  if (!reading.chunk) return arrival;
  arrival.partition = reading.from->partition;
  arrival.chunk = std::move(reading.chunk);
  streams_.at(arrival.partition.stream).recent.Offer(arrival.chunk);
  // A partition ends only after its last chunk, so its end and all later events wait.
  if (reading.from->ended) {
    const auto end = std::ranges::find_if(
        arrival.events.rbegin(), arrival.events.rend(), [&](const PartitionEvent& event) {
          return event.kind == PartitionEvent::Kind::kEnded && event.partition == arrival.partition;
        });
    events_.assign(std::prev(end.base()), arrival.events.end());
    arrival.events.erase(std::prev(end.base()), arrival.events.end());
  }
  return arrival;
}

}  // namespace weir
