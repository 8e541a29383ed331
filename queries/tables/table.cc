#include "queries/tables/table.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/columns/packed_row.h"
#include "core/types/codec.h"
#include "queries/shared/identity.h"

namespace weir {
namespace {

// Less waste than this is not worth compacting.
constexpr size_t kSpareBytes = size_t{64} << 10;
constexpr size_t kSavedPieceBytes = size_t{4} << 20;

std::vector<Type> TypesOf(const Schema& schema) {
  std::vector<Type> types(schema.size());
  std::ranges::transform(schema, types.begin(), &Column::type);
  return types;
}

std::string IdentityOf(const ExprList& keys) {
  std::string bytes;
  Identity(bytes).Add(keys);
  return bytes;
}

}  // namespace

Table::Table(const StreamDefinition& definition)
    : key_(definition.key), rows_(TypesOf(definition.schema), 0) {
  if (key_.empty()) return;
  std::ranges::sort(key_);
  ExprList keys;
  for (const uint32_t column : key_) keys.push_back(MakeColumn(column, rows_.types()[column]));
  key_index_ = std::make_shared<HashIndex>(rows_, keys);
  hash_indexes_[IdentityOf(keys)] = key_index_;
}

size_t Table::bytes() const {
  size_t bytes = rows_.bytes() + (key_index_ ? key_index_->bytes() : 0);
  ForEachIndex([&](const TableIndex& index) { bytes += index.bytes(); });
  return bytes;
}

void Table::Scan(RowId first, VisitRows visit) const {
  std::array<RowId, kBatchRows> batch;
  for (RowId row = first, limit = rows_.limit(); row < limit;) {
    size_t count = 0;
    for (; row < limit && count < kBatchRows; ++row) {
      if (Contains(row)) batch[count++] = row;
    }
    if (count > 0) visit(std::span(batch).first(count));
  }
}

Batch Table::Read(std::span<const RowId> rows, Arena& arena) const {
  Batch batch = {static_cast<uint32_t>(rows.size())};
  batch.columns.reserve(rows_.types().size());
  for (uint32_t column = 0; column < rows_.types().size(); ++column)
    batch.columns.push_back(rows_.Gather(column, rows, arena));
  return batch;
}

void Table::Sample(uint32_t wanted, absl::FunctionRef<void(const Batch&)> take) const {
  RowId first = rows_.limit();
  while (first > 0 && wanted > 0) wanted -= Contains(--first) ? 1 : 0;
  Scan(first, [&](std::span<const RowId> rows) {
    Arena arena;
    take(Read(rows, arena));
  });
}

RowId Table::Find(std::span<const Vector> key) const {
  HashIndex::Hash hash = 0;
  key_index_->HashKeys(key, {&hash, 1});
  return FindInChain(hash, [&](size_t i) { return key[i].GetDatum(0); });
}

RowId Table::RivalOf(RowId staged) const {
  if (!key_index_) return kNoRow;
  return FindInChain(key_index_->HashOf(staged),
                     [&](size_t i) { return rows_.Get(staged, key_[i]); });
}

RowId Table::FindInChain(HashIndex::Hash hash, absl::FunctionRef<Datum(size_t)> value_of) const {
  for (RowId row = key_index_->Find(hash).first; row != kNoRow; row = key_index_->Next(row)) {
    size_t same = 0;
    while (same < key_.size() && Compare(rows_.Get(row, key_[same]), value_of(same)) == 0) ++same;
    if (same == key_.size()) return row;
  }
  return kNoRow;
}

std::shared_ptr<const HashIndex> Table::IndexOn(ExprList keys) {
  const std::string identity = IdentityOf(keys);
  if (std::shared_ptr<HashIndex> index = hash_indexes_[identity].lock()) return index;
  std::erase_if(hash_indexes_, [](const auto& entry) { return entry.second.expired(); });
  auto index = std::make_shared<HashIndex>(rows_, std::move(keys));
  hash_indexes_[identity] = index;
  Attach(index);
  return index;
}

void Table::Attach(const std::shared_ptr<TableIndex>& index) {
  if (indexes_.size() == indexes_.capacity())
    std::erase_if(indexes_, [](const auto& one) { return one.expired(); });
  indexes_.push_back(index);
  Scan([&](std::span<const RowId> rows) { index->Add(rows); });
}

void Table::ForEachIndex(absl::FunctionRef<void(TableIndex&)> visit) const {
  for (const std::weak_ptr<TableIndex>& weak : indexes_) {
    if (const std::shared_ptr<TableIndex> index = weak.lock()) visit(*index);
  }
}

RowId Table::Stage(const Batch& batch) {
  static constexpr std::array<IntakeId, kBatchRows> kNoIntakes{};
  std::array<uint32_t, kBatchRows> places;
  std::iota(places.begin(), places.begin() + batch.size, 0);
  std::array<RowId, kBatchRows> numbers;
  const std::span<RowId> staged = std::span(numbers).first(batch.size);
  rows_.Add({batch, kNoIntakes}, std::span(places).first(batch.size), staged);
  for (const RowId row : staged) stored_bytes_ += rows_.BytesOf(row);
  if (key_index_) key_index_->Prepare(staged);
  return rows_.limit() - batch.size;
}

void Table::Admit(RowId staged) {
  rows_.header(staged).status = StoredRows::Status::kBuilt;
  ++size_;
  live_bytes_ += rows_.BytesOf(staged);
  if (key_index_) key_index_->Link(staged);
}

void Table::Remove(RowId row) {
  rows_.header(row).status = StoredRows::Status::kLeaving;
  --size_;
  live_bytes_ -= rows_.BytesOf(row);
  if (key_index_) key_index_->Unlink(row);
  if (!IsOfThisEdit(row)) removed_.push_back(row);
}

void Table::Upsert(const Batch& batch) {
  for (RowId row = Stage(batch); row < rows_.limit(); ++row) {
    if (const RowId rival = RivalOf(row); rival != kNoRow) Remove(rival);
    Admit(row);
  }
}

void Table::ForEachChange(absl::FunctionRef<void(std::span<const RowId>, int)> visit) const {
  for (size_t begin = 0; begin < removed_.size(); begin += kBatchRows) {
    const size_t count = std::min<size_t>(kBatchRows, removed_.size() - begin);
    visit(std::span(removed_).subspan(begin, count), -1);
  }
  Scan(first_of_edit_, [&](std::span<const RowId> rows) { visit(rows, 1); });
}

void Table::Commit() {
  was_filled_ |= size_ > 0;
  ForEachIndex([&](TableIndex& index) {
    index.Remove(removed_);
    Scan(first_of_edit_, [&](std::span<const RowId> rows) { index.Add(rows); });
  });
  EndEdit();
}

void Table::Rollback() {
  Scan(first_of_edit_, [&](std::span<const RowId> rows) {
    for (const RowId row : rows) Remove(row);
  });
  for (const RowId row : removed_) Admit(row);
  EndEdit();
}

// Compacts once half of what is stored is waste, which costs each removed row a constant.
void Table::EndEdit() {
  removed_ = std::vector<RowId>();
  if (stored_bytes_ > (2 * live_bytes_) + kSpareBytes) {
    for (RowId row = 0; row < rows_.limit(); ++row) {
      if (!Contains(row)) rows_.Free(row);
    }
    const std::vector<RowId> numbers = rows_.Compact();
    stored_bytes_ = live_bytes_;
    if (key_index_) key_index_->Renumber(numbers);
    ForEachIndex([&](TableIndex& index) { index.Renumber(numbers); });
  }
  first_of_edit_ = rows_.limit();
}

void Table::Save(absl::FunctionRef<void(std::string_view)> write) const {
  std::string piece;
  Scan([&](std::span<const RowId> rows) {
    for (const RowId row : rows) {
      for (uint32_t column = 0; column < rows_.types().size(); ++column)
        PackValue(rows_.Get(row, column), piece);
      if (piece.size() >= kSavedPieceBytes) write(std::exchange(piece, {}));
    }
  });
  if (!piece.empty()) write(piece);
}

void Table::Load(std::string_view piece) {
  Arena arena;
  Batch batch;
  for (const Type type : rows_.types())
    batch.columns.push_back(Vector::Allocate(type, kBatchRows, arena));
  for (ByteReader in(piece); !in.empty();) {
    for (batch.size = 0; batch.size < kBatchRows && !in.empty(); ++batch.size)
      UnpackRow(in, batch.columns, batch.size);
    Upsert(batch);
  }
  Commit();
}

}  // namespace weir
