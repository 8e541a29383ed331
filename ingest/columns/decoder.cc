#include "ingest/columns/decoder.h"

#include <algorithm>
#include <utility>

#include "core/types/json_text.h"
#include "ingest/bytes.h"

namespace weir {
namespace {

// Bounds a batch of very many columns.
constexpr size_t kMostCells = size_t{1} << 17;

struct Workspace {
  Arena arena;
  std::vector<Cell> cells;  // Row after row.
  std::vector<RecordId> records;
};

size_t FindRestColumn(const Schema& schema, const Option& rest) {
  auto column = std::ranges::find(schema, rest.value, &Column::name);
  if (column == schema.end())
    column = std::ranges::find(schema, ToLower(rest.value), &Column::name);
  if (column == schema.end() || column->type.id != TypeId::kJsonb || column->generated) {
    throw rest.Invalid("must name a jsonb column that is not generated");
  }
  return column - schema.begin();
}

}  // namespace

class Decoder::BatchBuilder final : public CellSink {
 public:
  BatchBuilder(const Decoder& decoder, const char* buffer, uint32_t batch_rows, Workspace& space,
               RecordSink& sink)
      : decoder_(decoder),
        buffer_(buffer),
        width_(decoder.inputs_.size()),
        capacity_(std::min<size_t>(batch_rows, kMostCells / std::max<size_t>(width_, 1))),
        space_(space),
        sink_(sink) {
    space.cells.resize(std::max(space.cells.size(), capacity_ * width_));
    space.records.resize(std::max(space.records.size(), capacity_));
  }

  void OnNames(std::span<const std::string_view> names) override {
    decoder_.matcher_.Assign(names, sources_);
    if (decoder_.wanted_.takes_others) ListOthers(names);
  }

  void OnRecord(const char* record, std::span<const Cell> cells) override {
    Cell* out = space_.cells.data() + (rows_ * width_);
    for (const uint32_t source : sources_) {
      *out++ = source == FieldMatcher::kNone ? Cell() : cells[source];
    }
    if (decoder_.wanted_.takes_others) *out = GatherOthers(cells);
    space_.records[rows_] = record - buffer_;
    if (++rows_ == capacity_) Flush();
  }

  void OnReject(const char* record, std::string_view reason) override {
    sink_.OnReject(record - buffer_, reason);
  }

  Arena& arena() override { return space_.arena; }

  void Flush() {
    if (rows_ > 0) {
      batch_.size = rows_;
      batch_.columns.clear();
      for (const Column& column : decoder_.schema_) {
        batch_.columns.push_back(Vector::Allocate(column.type, rows_, space_.arena));
      }
      if (const std::vector<size_t> doubted = ReadColumns(); !doubted.empty()) DropRejects(doubted);
      if (batch_.size > 0) sink_.OnBatch(batch_, {space_.records.data(), batch_.size});
    }
    rows_ = 0;
    space_.arena.Reset();
  }

 private:
  // A field that no column takes.
  struct Other {
    uint32_t source;
    size_t key_end;  // In other_keys_.
  };

  void ListOthers(std::span<const std::string_view> names) {
    others_.clear();
    other_keys_.clear();
    for (uint32_t i = 0; i < names.size(); ++i) {
      const uint32_t column = decoder_.matcher_.Find(names[i]).column;
      if (column != FieldMatcher::kNone && names[sources_[column]] == names[i]) continue;
      if (!others_.empty()) other_keys_ += ',';
      AppendJsonString(names[i], other_keys_);
      other_keys_ += ':';
      others_.push_back({i, other_keys_.size()});
    }
  }

  Cell GatherOthers(std::span<const Cell> cells) {
    object_ = '{';
    size_t key = 0;
    for (const auto [source, key_end] : others_) {
      if (cells[source].kind() == Cell::Kind::kNotText) return cells[source];
      object_.append(other_keys_, key, key_end - key);
      AppendJson(cells[source], object_);
      key = key_end;
    }
    object_ += '}';
    return {Cell::Kind::kNested, space_.arena.Copy(object_)};
  }

  // Returns the inputs that do not accept every row.
  std::vector<size_t> ReadColumns() {
    std::vector<size_t> doubted;
    for (size_t i = 0; i < width_; ++i) {
      const auto& [position, reader] = decoder_.inputs_[i];
      if (!reader.Read(&space_.cells[i], width_, batch_.columns[position], space_.arena)) {
        doubted.push_back(i);
      }
    }
    return doubted;
  }

  void DropRejects(std::span<const size_t> doubted) {
    std::vector<uint32_t> kept;
    for (uint32_t row = 0; row < rows_; ++row) {
      const auto state = [&](size_t i) {
        return batch_.columns[decoder_.inputs_[i].position].state(row);
      };
      const auto refuser = std::ranges::find_if(
          doubted, [&](size_t i) { return !decoder_.inputs_[i].reader.Accepts(state(i)); });
      if (refuser == doubted.end()) {
        space_.records[kept.size()] = space_.records[row];
        kept.push_back(row);
      } else {
        const Cell cell = space_.cells[(row * width_) + *refuser];
        sink_.OnReject(space_.records[row],
                       decoder_.inputs_[*refuser].reader.Explain(cell, state(*refuser)));
      }
    }
    batch_.size = kept.size();
    for (size_t i = 0; i < batch_.columns.size(); ++i) {
      Vector& column = batch_.columns[i];
      column = decoder_.schema_[i].generated ? column.Slice(0, kept.size())
                                             : column.Gather(kept, space_.arena);
    }
  }

  const Decoder& decoder_;
  const char* buffer_;
  size_t width_;
  size_t capacity_;
  Workspace& space_;
  RecordSink& sink_;

  std::vector<uint32_t> sources_;
  std::vector<Other> others_;
  std::string other_keys_;
  std::string object_;

  uint32_t rows_ = 0;
  Batch batch_;
};

Decoder::Decoder(Schema schema, const Options& options, std::span<const Spelling> spellings)
    : schema_(std::move(schema)) {
  const Option* rest = options.Find("rest");
  const size_t rest_column = rest == nullptr ? schema_.size() : FindRestColumn(schema_, *rest);
  for (size_t i = 0; i < schema_.size(); ++i) {
    if (schema_[i].generated || i == rest_column) continue;
    inputs_.push_back({i, {schema_[i], spellings[i]}});
    wanted_.names.push_back(schema_[i].name);
  }
  wanted_.takes_others = rest != nullptr;
  if (rest != nullptr) inputs_.push_back({rest_column, {schema_[rest_column], {}}});
  matcher_ = FieldMatcher(wanted_.names);
}

void Decoder::Decode(const Parcel& parcel, uint32_t batch_rows, RecordSink& sink) const {
  // Each thread keeps its memory warm. It is taken away while in use, in case the sink decodes.
  thread_local Workspace idle;
  Workspace space = std::exchange(idle, {});
  BatchBuilder builder(*this, parcel.buffer.get(), batch_rows, space, sink);
  parcel.syntax->Scan(parcel.pieces, builder);
  builder.Flush();
  idle = std::move(space);
}

}  // namespace weir
