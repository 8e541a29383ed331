// The sources of one stream. It turns what befalls their partitions into events.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/time/open_partition.h"
#include "engine/time/pacer.h"
#include "engine/time/time_rules.h"

namespace weir {

class StreamFeed {
 public:
  // It appends to `events` as things happen.
  StreamFeed(const StreamDefinition& stream, std::vector<PartitionEvent>& events)
      : stream_(stream), rules_(TimeRules::Of(stream)), events_(events) {}

  void Add(std::string name, std::unique_ptr<Source> source);
  void Drop(std::string_view name);

  // Whether reading in the order of event time would keep state smaller.
  bool can_be_paced() const { return rules_.tracks_partitions(); }
  // With none, sources are read by turns, and files one after another.
  void SetPacer(std::shared_ptr<Pacer> pacer);

  // Does not wait. A pacer that is shared may give another stream's partition.
  Reading Read(int64_t clock);
  // Follows each Read that names one of this stream's partitions.
  void Note(const Reading& reading, int64_t clock);
  // Finds the partitions that have opened, ended, become idle or ceased to be.
  void Review(int64_t clock);

  // Whether it is a table's, and has yet to read all that its sources held when they were opened.
  bool IsLoading();

  bool has_sources() const { return !sources_.empty(); }
  bool is_live() const;
  bool ended() const { return files_.empty() && others_.empty(); }
  bool IsOpen(const std::string& partition) const { return names_.contains(partition); }
  // One that may have to be waited for, or null.
  Source* awaitable() const { return others_.empty() ? nullptr : others_.front()->source.get(); }
  // From all sources, if each has one.
  std::optional<Extent> extent() const;

 private:
  struct Attached {
    std::string name;
    std::unique_ptr<Source> source;
    std::map<PartitionId, std::shared_ptr<OpenPartition>> partitions;  // That have not ended.
    PartitionId opened = 0;
    bool loaded = false;
    std::vector<PartitionId> ending;  // Those whose ends are yet to be announced.
  };

  Reading ReadAny(Attached& attached);
  void TakeChanges(Attached& attached);
  void TakeOpened(Attached& attached);
  void End(OpenPartition& partition);
  void ForgetEnded();
  // Returns the time until which it is known to have stayed empty, if it is idle.
  std::optional<int64_t> ReviewIdleness(OpenPartition& partition, int64_t clock);
  void SetIdle(OpenPartition& partition, bool idle);

  const StreamDefinition& stream_;
  TimeRules rules_;
  std::vector<PartitionEvent>& events_;
  std::shared_ptr<Pacer> pacer_;
  std::deque<std::unique_ptr<Attached>> sources_;
  absl::flat_hash_map<const Source*, Attached*> by_source_;
  // The sources that have not ended: those that are repeatable, and the others.
  std::deque<Attached*> files_;
  std::vector<Attached*> others_;
  size_t turn_ = 0;
  int64_t silent_until_ = kBeginningOfTime;
  absl::flat_hash_set<std::string> names_;  // Of the open partitions.
};

}  // namespace weir
