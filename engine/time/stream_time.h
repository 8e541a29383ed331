// The watermark of one stream, and those of its partitions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/bytes.h"
#include "engine/time/arrival.h"
#include "engine/time/row_times.h"
#include "engine/time/time_rules.h"

namespace weir {

// The partition that a stream's watermark waits for.
struct Holder {
  Partition partition;
  // Microseconds by the clock since its newest event time last rose, or since it began to hold.
  int64_t stalled_for = 0;
  bool trails = false;  // Another partition has had newer rows.
};

class StreamTime {
 public:
  explicit StreamTime(const StreamDefinition& stream)
      : stream_(stream), rules_(TimeRules::Of(stream)) {}
  StreamTime(const StreamTime&) = delete;
  StreamTime& operator=(const StreamTime&) = delete;

  // A step makes these calls in this order.
  void Apply(const PartitionEvent& event, int64_t clock);
  void Admit(const std::string& partition, const RowTimes& rows, int64_t clock,
             std::vector<LateRow>& late);
  void Finish();
  // Returns whether the watermark has risen since the last call.
  bool Settle(int64_t clock);

  // Whether the clock alone would raise the watermark, which it caps.
  bool IsAheadOf(int64_t clock) const { return rules_.tracks_partitions() && Reach() > clock; }

  const StreamDefinition& definition() const { return stream_; }
  int64_t watermark(int64_t clock) const { return rules_.column ? watermark_ : clock; }
  int64_t newest() const { return newest_; }
  int64_t newest(std::string_view partition) const;
  std::optional<Holder> holder(int64_t clock) const;
  void ListPartitions(std::vector<Partition>& out) const;

  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  struct PartitionTime {
    int64_t newest = kBeginningOfTime;
    int64_t since = 0;
    bool holds = false;
  };
  using Partitions = std::map<std::string, PartitionTime, std::less<>>;

  void Set(Partitions::value_type& partition, PartitionTime time);
  Partitions::value_type& Hold(const std::string& name, int64_t clock);
  void Raise(Partitions::value_type& partition, int64_t time, int64_t clock);
  int64_t Judge(const RowTimes& rows, int64_t newest, int64_t clock,
                std::vector<LateRow>& late) const;
  // The time that the stream has come to, before the cap and the lateness.
  int64_t Reach() const;
  int64_t WatermarkAt(int64_t time, int64_t clock) const;

  const StreamDefinition& stream_;
  TimeRules rules_;
  Partitions partitions_;                                   // Those that have not ended.
  std::set<std::pair<int64_t, std::string_view>> holders_;  // By their newest times.
  int64_t newest_ = kBeginningOfTime;
  int64_t silent_until_ = kBeginningOfTime;
  int64_t watermark_ = kBeginningOfTime;
  int64_t settled_ = kBeginningOfTime;  // The watermark as Settle last left it.
};

}  // namespace weir
