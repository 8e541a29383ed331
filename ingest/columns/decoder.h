// Turns a parcel into batches: gathers its records' cells by column, reads each column in one
// loop, and takes out the rows that some column does not accept.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/columns/batch.h"
#include "core/options.h"
#include "ingest/columns/column_reader.h"
#include "ingest/columns/field_matcher.h"
#include "ingest/connector.h"
#include "ingest/source.h"

namespace weir {

// Immutable, and shared between threads.
class Decoder {
 public:
  // Takes a spelling for each column. Throws an Error if option "rest" is wrong.
  Decoder(Schema schema, const Options& options, std::span<const Spelling> spellings);

  const WantedFields& wanted() const { return wanted_; }

  // As Chunk::Decode, for a parcel with a syntax. A record's id is its offset in the buffer.
  void Decode(const Parcel& parcel, uint32_t batch_rows, RecordSink& sink) const;

 private:
  class BatchBuilder;

  struct Input {
    size_t position;  // In the schema.
    ColumnReader reader;
  };

  Schema schema_;
  // The wanted columns in order, and then the rest column if there is one.
  std::vector<Input> inputs_;
  WantedFields wanted_;
  FieldMatcher matcher_{{}};
};

}  // namespace weir
