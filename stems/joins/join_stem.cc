#include "stems/joins/join_stem.h"

#include <array>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "stems/selection.h"

namespace weir {
namespace {

using Status = StoredRows::Status;

constexpr uint64_t kBucketsPerRetention = 16;

// For work that calls nobody back.
Arena& ScratchArena() {
  thread_local Arena arena;
  arena.Reset();
  return arena;
}

// The lowest watermark at which no row of this time's bucket is needed.
int64_t DueOf(int64_t time, int64_t retention) {
  const uint64_t width =
      std::bit_floor((std::max<int64_t>(retention, 0) / kBucketsPerRetention) | 1);
  return ShiftTime(ShiftTime(time | static_cast<int64_t>(width - 1), retention), 1);
}

// One step's rows are not worth keeping room for, if they were very many.
void Clear(std::vector<RowId>& rows) {
  rows.clear();
  if (rows.capacity() > kBatchRows) rows.shrink_to_fit();
}

}  // namespace

JoinStem::JoinStem(const Layout& layout)
    : rows_(layout.types, layout.indexes.size() + (layout.retracts ? 1 : 0)), time_(layout.time) {
  for (const std::vector<uint32_t>& columns : layout.indexes)
    indexes_.emplace_back(rows_, indexes_.size(), columns, time_, RowIndex::Equality::kSql);
  if (!layout.retracts) return;
  std::vector<uint32_t> all(layout.types.size());
  std::iota(all.begin(), all.end(), 0);
  whole_rows_.emplace(rows_, indexes_.size(), std::move(all), std::nullopt,
                      RowIndex::Equality::kExact);
}

void JoinStem::Widen(std::span<const Type> types) {
  if (types.size() > rows_.types().size()) rows_.Widen(types);
}

void JoinStem::Stage(const Changes& changes, RowIndexes rows) {
  if (changes.diffs.empty() || !whole_rows_) {
    Add(changes, rows);
    return;
  }
  std::vector<uint32_t> added;
  std::vector<uint32_t> taken_back;
  for (const uint32_t row : rows) (changes.diff(row) > 0 ? added : taken_back).push_back(row);
  Add(changes, added);
  ForEachBatch<uint32_t>(taken_back, [&](RowIndexes some) { TakeBack(changes, some); });
}

void JoinStem::Add(const Changes& changes, RowIndexes rows) {
  ForEachBatch(rows, [&](RowIndexes some) {
    arriving_.resize(arriving_.size() + some.size());
    const std::span<RowId> ids = std::span(arriving_).last(some.size());
    rows_.Add(changes, some, ids);
    if (whole_rows_) whole_rows_->Insert(ids, ScratchArena());
  });
}

void JoinStem::TakeBack(const Changes& changes, RowIndexes rows) {
  Arena& arena = ScratchArena();
  const Changes sought = Select(changes, rows, arena);
  std::array<RowId, kBatchRows> found;
  whole_rows_->Find(sought.rows.columns, sought.owners, found);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    const std::span<RowId> row(&found[i], 1);
    if (found[i] != kNoRow && rows_.header(found[i]).status == Status::kLeaving) {
      // An equal row has taken that one.
      whole_rows_->Find(Select(changes.rows, rows.subspan(i, 1), arena).columns,
                        sought.owners.subspan(i, 1), row);
    }
    if (found[i] == kNoRow) throw std::logic_error("a join lacks a row that is taken back");
    whole_rows_->Remove(row);
    if (rows_.header(found[i]).status == Status::kBuilt) {
      leaving_.push_back(found[i]);
    } else {
      has_cancelled_ = true;
    }
    rows_.header(found[i]).status = Status::kLeaving;
  }
}

std::span<const RowId> JoinStem::arriving() {
  if (std::exchange(has_cancelled_, false)) {
    std::erase_if(arriving_, [&](RowId row) {
      if (rows_.header(row).status == Status::kArriving) return false;
      rows_.Free(row);
      return true;
    });
  }
  return arriving_;
}

void JoinStem::RemoveLeaving() {
  Drop(leaving_);
  Clear(leaving_);
}

void JoinStem::Hide(std::span<const RowId> rows) {
  for (RowIndex& index : indexes_)
    ForEachBatch(rows, [&](std::span<const RowId> some) { index.Remove(some); });
}

void JoinStem::Drop(std::span<const RowId> rows) {
  ForEachBatch(rows, [&](std::span<const RowId> some) { Erase(some); });
}

void JoinStem::Erase(std::span<const RowId> rows) {
  for (RowIndex& index : indexes_) index.Remove(rows);
  if (whole_rows_) whole_rows_->Remove(rows);
  for (const RowId row : rows) rows_.Free(row);
}

void JoinStem::Build(uint64_t step) {
  uint32_t place = 0;
  ForEachBatch(arriving(), [&](std::span<const RowId> rows) {
    for (const RowId row : rows) {
      StoredRows::Header& header = rows_.header(row);
      header.step = step;
      header.status = Status::kBuilt;
      header.place = place++;
    }
    for (RowIndex& index : indexes_) index.Insert(rows, ScratchArena());
    if (time_) Enqueue(rows);
  });
  Clear(arriving_);
}

void JoinStem::Enqueue(std::span<const RowId> rows) {
  auto queue = queues_.end();
  for (const RowId row : rows) {
    if (queue == queues_.end() || queue->first != intake(row))
      queue = queues_.try_emplace(intake(row)).first;
    if (const RowId last = std::exchange(queue->second.last, row); last != kNoRow) {
      rows_.header(last).next = row;
    } else {
      queue->second.first = row;
      schedule_.emplace(queue->second.due, queue->first);
    }
  }
}

void JoinStem::FindNewest(const Probes& probes, std::span<RowId> newest) const {
  const RowIndex& index = indexes_[probes.index];
  index.Find(probes.key, probes.intakes, newest);
  for (size_t i = 0; i < probes.ranges.size(); ++i) {
    const RowId row = index.Seek(newest[i], probes.ranges[i].high);
    newest[i] = row != kNoRow && index.TimeOf(row) >= probes.ranges[i].low ? row : kNoRow;
  }
}

// Moves each probe's newest match on to its oldest. All take a step at a time, so that their cache
// misses overlap.
void JoinStem::FindOldest(const Probes& probes, std::span<RowId> rows) const {
  const RowIndex& index = indexes_[probes.index];
  std::array<uint32_t, kBatchRows> walking;
  size_t count = 0;
  const auto walk_on = [&](uint32_t i) {
    if (index.older(rows[i]) == kNoRow) return;
    rows_.Prefetch(index.older(rows[i]));
    walking[count++] = i;
  };
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (rows[i] != kNoRow) walk_on(i);
  }
  while (count > 0) {
    for (const uint32_t i : std::span(walking).first(std::exchange(count, 0))) {
      const RowId older = index.older(rows[i]);
      if (!probes.ranges.empty() && index.TimeOf(older) < probes.ranges[i].low) continue;
      rows[i] = older;
      walk_on(i);
    }
  }
}

void JoinStem::Probe(const Probes& probes, OnMatches on_matches) const {
  const size_t size = probes.intakes.size();
  std::array<RowId, kBatchRows> newest;
  FindNewest(probes, newest);
  std::array<RowId, kBatchRows> oldest;
  std::copy_n(newest.begin(), size, oldest.begin());
  FindOldest(probes, std::span(oldest).first(size));

  const RowIndex& index = indexes_[probes.index];
  std::array<uint32_t, kBatchRows> sources;
  std::array<RowId, kBatchRows> matches;
  size_t count = 0;
  for (uint32_t i = 0; i < size; ++i) {
    for (RowId row = oldest[i]; row != kNoRow; row = row == newest[i] ? kNoRow : index.newer(row)) {
      sources[count] = i;
      matches[count] = row;
      if (++count < kBatchRows) continue;
      on_matches(sources, matches);
      count = 0;
    }
  }
  if (count > 0) on_matches(std::span(sources).first(count), std::span(matches).first(count));
}

std::vector<RowId> JoinStem::RowsOf(IntakeId owner) const {
  std::vector<RowId> rows;
  for (RowId row = 0; row < rows_.limit(); ++row) {
    if (rows_.header(row).status == Status::kBuilt && intake(row) == owner) rows.push_back(row);
  }
  std::ranges::sort(rows, {}, [&](RowId row) { return rank(row); });
  return rows;
}

void JoinStem::Expire(int64_t watermark, Retention retention) {
  std::array<RowId, kBatchRows> expired;
  size_t count = 0;
  while (!schedule_.empty() && due() <= watermark) {
    const IntakeId owner = schedule_.begin()->second;
    schedule_.erase(schedule_.begin());
    const int64_t micros = retention(owner);
    Queue& queue = queues_.at(owner);
    while (queue.first != kNoRow && (queue.due = DueOf(time(queue.first), micros)) <= watermark) {
      expired[count] = std::exchange(queue.first, rows_.header(queue.first).next);
      if (++count < kBatchRows) continue;
      Erase(expired);
      count = 0;
    }
    if (queue.first == kNoRow) {
      queues_.erase(owner);
    } else {
      schedule_.emplace(queue.due, owner);
    }
  }
  Erase(std::span(expired).first(count));
}

void JoinStem::Reschedule() {
  schedule_.clear();
  for (auto& [owner, queue] : queues_) schedule_.emplace(queue.due = kBeginningOfTime, owner);
}

std::vector<RowId> JoinStem::Compact() {
  std::vector<RowId> numbers = rows_.Compact();
  for (RowIndex& index : indexes_) index.Renumber(numbers);
  if (whole_rows_) whole_rows_->Renumber(numbers);
  for (RowId row = 0; row < rows_.limit(); ++row) {
    if (RowId& next = rows_.header(row).next; next != kNoRow) next = numbers[next];
  }
  for (auto& [owner, queue] : queues_)
    queue = {numbers[queue.first], numbers[queue.last], queue.due};
  return numbers;
}

void JoinStem::Forget(std::span<const IntakeId> intakes) {
  for (const IntakeId owner : intakes) {
    const auto queue = queues_.find(owner);
    if (queue == queues_.end()) continue;
    schedule_.erase({queue->second.due, owner});
    queues_.erase(queue);
  }
  for (RowId row = 0; row < rows_.limit(); ++row) {
    if (rows_.header(row).status != Status::kFree &&
        std::ranges::binary_search(intakes, intake(row)))
      Erase({&row, 1});
  }
}

void JoinStem::ForgetBefore(absl::FunctionRef<uint64_t(IntakeId)> first_step) {
  for (RowId row = 0; row < rows_.limit(); ++row) {
    if (rows_.header(row).status != Status::kFree && step(row) < first_step(intake(row)))
      Erase({&row, 1});
  }
}

size_t JoinStem::bytes() const {
  size_t bytes = rows_.bytes() + ((arriving_.capacity() + leaving_.capacity()) * sizeof(RowId)) +
                 (queues_.size() * 2 * sizeof(decltype(queues_)::value_type));
  for (const RowIndex& index : indexes_) bytes += index.bytes();
  return whole_rows_ ? bytes + whole_rows_->bytes() : bytes;
}

void JoinStem::Measure(std::span<size_t> bytes_by_intake) const {
  const size_t overhead = size() == 0 ? 0 : (bytes() - rows_.bytes()) / size();
  for (RowId row = 0; row < rows_.limit(); ++row) {
    if (rows_.header(row).status != Status::kFree)
      bytes_by_intake[intake(row)] += rows_.BytesOf(row) + overhead;
  }
}

void JoinStem::Save(ByteWriter& out) const {
  rows_.Save(out);
  out.Write(static_cast<uint32_t>(queues_.size()));
  for (const auto& [owner, queue] : queues_) {
    out.Write(owner);
    out.Write(queue);
  }
}

void JoinStem::Load(ByteReader& in) {
  rows_.Load(in);
  for (RowIndex& index : indexes_) index.Rebuild();
  if (whole_rows_) whole_rows_->Rebuild();
  for (auto count = in.Read<uint32_t>(); count > 0; --count) {
    const auto owner = in.Read<IntakeId>();
    schedule_.emplace((queues_[owner] = in.Read<Queue>()).due, owner);
  }
}

}  // namespace weir
