// A source of rows with one timestamptz column, which a test writes to and disturbs.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "ingest/source.h"

namespace weir::testing {

class FakeSource final : public Source {
 public:
  enum class Kind : uint8_t { kFiles, kTopic };

  struct Log {
    std::deque<std::vector<int64_t>> chunks;  // Times in seconds.
    bool is_delayed = false;                  // Its chunks are known of, but do not come.
    bool is_reachable = true;
    bool is_open = false;
    bool ended = false;
  };

  // Its partitions are named `prefix` and a number.
  FakeSource(Kind kind, const std::string& prefix, size_t partitions);

  PiecePtr ReadAny() override;
  PiecePtr Read(PartitionId partition) override;
  void Await(std::chrono::milliseconds /*timeout*/) override {}
  PartitionChanges TakeChanges() override;
  Backlog Measure(PartitionId partition) override;
  void Preview(PartitionId partition, absl::FunctionRef<bool(const PiecePtr&)> satisfied) override;
  bool ended() const override;
  bool is_live() const override { return kind_ == Kind::kTopic; }
  bool is_repeatable() const override { return kind_ == Kind::kFiles; }
  std::optional<Extent> extent() const override { return std::nullopt; }

  std::vector<Log> logs;
  std::chrono::seconds news_age{0};  // Of what Measure says.
  size_t most_open = 0;

 private:
  Kind kind_;
  PartitionChanges changes_;
};

}  // namespace weir::testing
