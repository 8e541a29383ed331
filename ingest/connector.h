// What a connector does: fetch bytes and say where they came from. It knows no columns.
// To add one, write a ConnectorKind and list it in source.cc.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/options.h"
#include "ingest/format.h"
#include "ingest/source.h"

namespace weir {

// The bytes of one chunk.
struct Parcel {
  Parcel() = default;
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  virtual ~Parcel() = default;

  // Where the record that starts at this address came from.
  virtual std::string Locate(const char* record) const = 0;

  PartitionId partition = 0;
  std::shared_ptr<const char[]> buffer;
  // Runs of whole records, in order within the buffer. There is at least one.
  std::vector<std::string_view> pieces;
  std::shared_ptr<const Syntax> syntax;
  // If there is no syntax: why the one piece is a reject.
  std::string refusal;
};

// A Source before decoding.
class Feed : public PartitionedInput<Parcel> {
 public:
  PartitionChanges TakeChanges() final {
    Refresh();
    return std::exchange(changes_, {});
  }

 protected:
  // Looks for new partitions. It is called often.
  virtual void Refresh() {}

  PartitionId ReportOpened(std::string name) {
    changes_.opened.push_back(std::move(name));
    return opened_++;
  }
  void ReportEnded(PartitionId partition) { changes_.ended.push_back(partition); }

 private:
  PartitionChanges changes_;
  PartitionId opened_ = 0;
};

struct ConnectorKind {
  std::string_view name;
  std::span<const std::string_view> option_keys;
  // Throws an Error on a bad option, or if the source cannot be reached.
  std::unique_ptr<Feed> (*open)(const Options& options, const FormatChoice& formats);
};

// Throws an Error if the option is missing or empty.
const Option& RequireOption(const Options& options, std::string_view key);

}  // namespace weir
