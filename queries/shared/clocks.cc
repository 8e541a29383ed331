#include "queries/shared/clocks.h"

#include <algorithm>

#include "queries/shared/identity.h"

namespace weir {
namespace {

using Kind = Clock::Kind;

void FindSources(const Clock& clock, Clocks::Entry& entry) {
  entry.awaits_end |= clock.kind == Kind::kEnd;
  if ((clock.kind == Kind::kStream || clock.kind == Kind::kArrival) &&
      std::ranges::count(entry.streams, clock.stream) == 0) {
    entry.streams.push_back(clock.stream);
  }
  for (const ClockPtr& input : clock.inputs) FindSources(*input, entry);
}

int64_t ValueOf(const Clock& clock, TimeOfStream watermark) {
  int64_t least = kEndOfTime;
  for (const ClockPtr& input : clock.inputs) least = std::min(least, ValueOf(*input, watermark));
  switch (clock.kind) {
    case Kind::kStream:
    case Kind::kArrival:
      return watermark(clock.stream);
    case Kind::kWindowStart:
      return clock.window->FirstOpenStart(least);
    case Kind::kWindowEnd:
      return clock.window->FirstOpenEnd(least);
    case Kind::kPast:
      return least == kBeginningOfTime || least == kEndOfTime ? least : least + 1;
    case Kind::kBehind:
      if (least == kEndOfTime) return least;
      return least < kBeginningOfTime + clock.micros ? kBeginningOfTime : least - clock.micros;
    case Kind::kLeast:
      return least;
    case Kind::kEnd:
      break;
  }
  return kBeginningOfTime;
}

}  // namespace

ClockId Clocks::Acquire(const ClockPtr& clock) {
  std::string key;
  Identity(key).Add(clock);
  const ClockId id = entries_.Acquire(key, [&] { return Entry{clock}; });
  if (entries_.uses(id) == 1) {
    FindSources(*clock, entries_[id]);
    for (const StreamDefinition* stream : entries_[id].streams) by_stream_[stream].push_back(id);
  }
  return id;
}

void Clocks::Release(ClockId id) {
  if (entries_.uses(id) == 1) {
    for (const StreamDefinition* stream : entries_[id].streams) {
      std::erase(by_stream_[stream], id);
      if (by_stream_[stream].empty()) by_stream_.erase(stream);
    }
  }
  entries_.Release(id);
}

std::span<const ClockId> Clocks::MovedBy(const StreamDefinition* stream) const {
  const auto found = by_stream_.find(stream);
  return found == by_stream_.end() ? std::span<const ClockId>() : found->second;
}

int64_t Clocks::Read(ClockId id, TimeOfStream watermark) const {
  return ValueOf(*entries_[id].clock, watermark);
}

}  // namespace weir
