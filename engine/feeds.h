// The open sources of every stream. It decides what each step gets: which chunk, which news of
// partitions, and which clock.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/recent_chunks.h"
#include "engine/settings.h"
#include "engine/time/arrival.h"
#include "engine/time/stream_feed.h"
#include "engine/time/watermarks.h"
#include "ingest/source.h"
#include "queries/shared/catalog.h"

namespace weir {

// Used by one thread at a time.
class Feeds {
 public:
  // Both must outlive it. `watermarks` may lag some steps behind Poll.
  Feeds(const Settings& settings, const Watermarks& watermarks)
      : settings_(settings), watermarks_(watermarks) {}

  // `name` is empty for a source that no statement declared.
  void Add(std::string name, Stream& stream, std::unique_ptr<Source> source);
  void Drop(std::string_view name);
  // The stream is about to be dropped.
  void DropAllOf(const Stream& stream);
  bool Reads(const Stream& stream) const;
  // Whether it has a source that never ends.
  bool IsLive(const Stream& stream) const;

  // For a stream on whose time something waits: its partitions are read in the order of their event
  // times, and if it is finite, together with those of all other such streams.
  void SetPaced(const Stream& stream, bool paced);
  // Whether Poll gives an arrival now and then when only time passes.
  void SetTicking(bool ticking) { ticking_ = ticking; }

  // Waits a moment if no source has anything.
  std::optional<Arrival> Poll();
  // An arrival with only the clock.
  Arrival Tick();
  // Whether every source has ended, and Poll has said so.
  bool ended() const;
  // From 0 to 1, if every source has a known end.
  std::optional<double> progress() const;

  // Decodes about `rows` of the stream's recent rows.
  void Sample(const Stream& stream, uint32_t rows,
              absl::FunctionRef<void(const Batch&)> take) const;

 private:
  struct Entry {
    Entry(const StreamDefinition& stream, std::vector<PartitionEvent>& events)
        : feed(stream, events) {}

    StreamFeed feed;
    RecentChunks recent;
    bool paced = false;
  };

  Entry& EntryOf(const Stream& stream);
  const Entry* Find(const std::string& stream) const;
  void ReadClock();
  void Regroup();
  const std::vector<StreamFeed*>& readable() const {
    return loading_.empty() ? unfinished_ : loading_;
  }
  Reading ReadInTurn();
  void Await(const Reading& failed);
  Arrival MakeArrival(Reading reading);

  const Settings& settings_;
  const Watermarks& watermarks_;
  std::vector<PartitionEvent> events_;  // For the next arrival.
  std::map<std::string, Entry> streams_;
  std::vector<StreamFeed*> unfinished_;
  std::vector<StreamFeed*> loading_;  // Tables. Until they are loaded, nothing else is read.
  bool must_regroup_ = true;
  size_t turn_ = 0;
  bool ticking_ = false;
  int64_t clock_ = 0;
  int64_t last_arrival_ = 0;
  int64_t last_review_ = 0;
};

}  // namespace weir
