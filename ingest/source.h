// Turns files and topics into batches, in two halves: one thread at a time cuts a source into
// chunks of whole records, and then any thread decodes each chunk.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "core/options.h"
#include "ingest/partitions.h"

namespace weir {

// Names a record within its chunk, in input order. Chunk::Locate makes it readable.
using RecordId = uint32_t;

// Takes what a chunk holds. All that it is given is valid only during the call.
class RecordSink {
 public:
  virtual ~RecordSink() = default;

  // One vector for each column of the schema; those of generated columns are for the sink to fill.
  // Has at least one row. Text stays readable for Arena::kPadding bytes past its end.
  virtual void OnBatch(Batch& batch, std::span<const RecordId> records) = 0;
  virtual void OnReject(RecordId record, std::string_view reason) = 0;
};

// Consecutive records of one partition, small enough to stay in a core's cache. Immutable, and
// independent of the source that it came from.
class Chunk {
 public:
  virtual ~Chunk() = default;

  // Hands each record to `sink` once, in batches of at most `batch_rows` rows and in input order.
  // A reject may be handed over before the batch that holds the rows ahead of it.
  virtual void Decode(uint32_t batch_rows, RecordSink& sink) const = 0;

  // These two need not be fast: they serve the few bad records that are shown to the user.
  // Such as "trades.csv:12" or "trades partition 3 offset 1200".
  virtual std::string Locate(RecordId record) const = 0;
  virtual std::string_view Bytes(RecordId record) const = 0;

  virtual size_t size_bytes() const = 0;
  virtual PartitionId partition() const = 0;
};

class Source : public PartitionedInput<Chunk> {
 public:
  // For the user: what the first look at the data found that they may not expect.
  virtual std::span<const std::string> notices() const { return {}; }
};

// The options that say how to decode. A stream may give them for all of its sources.
std::span<const std::string_view> FormatOptionKeys();

// `options` has "connector", that connector's options and format options; any other is refused. The
// file connector reads standard input if its path is "-". A path that names a file is that file;
// any other is a glob. Throws an Error if the source cannot be reached. It may look through a file
// first, but not once `stopped` is set.
std::unique_ptr<Source> OpenSource(const Schema& schema, const Options& options,
                                   const std::atomic<bool>& stopped = false);

struct InferredSources {
  Schema schema;
  std::vector<std::unique_ptr<Source>> sources;
};
// The same for one or more inputs whose columns nobody declared, and which have the same format
// options. The types fit all of them.
InferredSources InferSources(std::span<const Options> inputs,
                             const std::atomic<bool>& stopped = false);

}  // namespace weir
