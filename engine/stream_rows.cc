#include "engine/stream_rows.h"

#include <fmt/core.h>

#include <vector>

#include "core/expressions/evaluate.h"

namespace weir {
namespace {

class ColumnGenerator : public RecordSink {
 public:
  ColumnGenerator(const StreamDefinition& stream, int64_t clock, RecordSink& next)
      : stream_(stream), clock_{clock}, next_(next) {
    for (uint32_t i = 0; i < stream.schema.size(); ++i) {
      if (stream.schema[i].generated) generated_.push_back(i);
    }
  }

  void OnBatch(Batch& batch, std::span<const RecordId> records) override {
    if (generated_.empty()) return Deliver(batch, records);
    arena_.Reset();
    Batch whole = batch;
    for (const uint32_t column : generated_) {
      whole.columns[column] = Evaluate(*stream_.generators[column],
                                       {.size = batch.size, .columns = batch.columns}, arena_);
    }
    std::vector<uint32_t> good_rows;
    std::vector<RecordId> good_records;
    for (uint32_t row = 0; row < batch.size; ++row) {
      if (!Check(whole, row, records[row])) continue;
      good_rows.push_back(row);
      good_records.push_back(records[row]);
    }
    if (good_rows.empty()) return;
    if (good_rows.size() < whole.size) {
      whole.size = good_rows.size();
      for (Vector& column : whole.columns) column = column.Gather(good_rows, arena_);
    }
    Deliver(whole, good_records);
  }

  void OnReject(RecordId record, std::string_view reason) override {
    next_.OnReject(record, reason);
  }

 private:
  void Deliver(Batch& batch, std::span<const RecordId> records) {
    if (stream_.schema.back().hidden) {
      batch.columns.push_back(
          Vector(TypeId::kTimestampTz, 1, &clock_, &clock_state_).Broadcast(batch.size));
    }
    next_.OnBatch(batch, records);
  }

  bool Check(const Batch& batch, uint32_t row, RecordId record) {
    for (const uint32_t index : generated_) {
      const Column& column = stream_.schema[index];
      const RowState state = batch.columns[index].state(row);
      if (IsError(state) || (state == RowState::kNull && column.not_null)) {
        OnReject(record, fmt::format("generated column \"{}\": {}", column.name,
                                     IsError(state) ? Describe(state).message : "may not be NULL"));
        return false;
      }
    }
    return true;
  }

  const StreamDefinition& stream_;
  TimestampTz clock_;
  RowState clock_state_ = RowState::kValue;
  RecordSink& next_;
  std::vector<uint32_t> generated_;
  Arena arena_;
};

}  // namespace

Schema DecodedColumns(const StreamDefinition& stream) {
  Schema schema = stream.schema;
  if (schema.back().hidden) schema.pop_back();
  return schema;
}

void DecodeRows(const Chunk& chunk, const StreamDefinition& stream, int64_t clock,
                uint32_t batch_rows, RecordSink& sink) {
  ColumnGenerator generator(stream, clock, sink);
  chunk.Decode(batch_rows, generator);
}

}  // namespace weir
