// One input's rows in one shard, stored once for every query that joins on them.
//
// A step goes: Stage, any number of times; then, in the order that the join needs, probes of the
// other inputs with leaving() and RemoveLeaving, and probes with arriving() and Build; then Expire.
// A probe sees only rows that are built, so if each input probes and builds before the next does,
// every combination of rows meets exactly once.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stems/joins/row_index.h"
#include "stems/joins/stored_rows.h"
#include "stems/operator.h"

namespace weir {

// Both ends are included.
struct TimeRange {
  int64_t low = kBeginningOfTime;
  int64_t high = kEndOfTime;
};

// Stops at the ends of time.
inline int64_t ShiftTime(int64_t time, int64_t micros) {
  int64_t sum = 0;
  if (__builtin_add_overflow(time, micros, &sum)) return micros < 0 ? kBeginningOfTime : kEndOfTime;
  return sum;
}

// Calls `visit` with each run of up to kBatchRows items.
template <typename T, typename Visitor>
void ForEachBatch(std::span<const T> items, Visitor visit) {
  for (size_t begin = 0; begin < items.size(); begin += kBatchRows)
    visit(items.subspan(begin, std::min<size_t>(kBatchRows, items.size() - begin)));
}

// Rows keep their numbers until Compact. Nothing that it gives depends on a hash.
class JoinStem {
 public:
  struct Layout {
    std::vector<Type> types;
    // The columns of each index, which may be none. A row with a NULL in one is kept, but that
    // index never finds it.
    std::vector<std::vector<uint32_t>> indexes;
    std::optional<uint32_t> time;  // A column that is finite in every row. Only such rows expire.
    bool retracts = false;         // Not with a time.
  };
  // What up to kBatchRows rows look for.
  struct Probes {
    uint32_t index = 0;
    std::span<const Vector> key;  // One for each column of the index.
    std::span<const IntakeId> intakes;
    std::span<const TimeRange> ranges;  // Empty for any time.
  };
  // From 1 to kBatchRows matches: probe probes[i] has found row rows[i].
  using OnMatches = absl::FunctionRef<void(RowIndexes probes, std::span<const RowId> rows)>;
  // A row of this intake is needed until the watermark is past its time plus so many microseconds,
  // which may be negative.
  using Retention = absl::FunctionRef<int64_t(IntakeId)>;

  explicit JoinStem(const Layout& layout);
  JoinStem(const JoinStem&) = delete;

  // Appends those of `types` that it lacks, as NULL in the rows that it has. Not if it retracts.
  void Widen(std::span<const Type> types);

  // Takes these rows of `changes`, which has all of its columns. A row that is added and taken back
  // in one step is in neither list below. Taking one back costs constant time.
  void Stage(const Changes& changes, RowIndexes rows);
  // Both in order of arrival. Probes find the leaving rows still, and the arriving ones not yet.
  std::span<const RowId> arriving();
  std::span<const RowId> leaving() const { return leaving_; }
  void RemoveLeaving();
  void Build(uint64_t step);
  // Probes find these built rows no more. They still expire, and can be taken back.
  void Hide(std::span<const RowId> rows);
  // Frees built rows, which have no time and will not be taken back.
  void Drop(std::span<const RowId> rows);

  // Gives the matches in order of probe, then of time, then of arrival. It walks few rows outside a
  // probe's range, however many the key has. `on_matches` may probe again, and change tallies.
  void Probe(const Probes& probes, OnMatches on_matches) const;
  // For a search that may stop early: sets newest[i] to the last match of probe i, or to kNoRow.
  void FindNewest(const Probes& probes, std::span<RowId> newest) const;
  // The match before `row`, or kNoRow. `low` is that of the probe's range.
  RowId Previous(uint32_t index, RowId row, int64_t low = kBeginningOfTime) const {
    const RowId older = indexes_[index].older(row);
    return older != kNoRow && indexes_[index].TimeOf(older) >= low ? older : kNoRow;
  }

  IntakeId intake(RowId row) const { return rows_.header(row).intake; }
  uint64_t step(RowId row) const {
    return rows_.header(row).step;
  }  // Until it is built, later than any.
  // Puts built rows in order of arrival, which their numbers do not.
  std::pair<uint64_t, uint32_t> rank(RowId row) const {
    return {step(row), rows_.header(row).place};
  }
  int64_t time(RowId row) const { return rows_.Word(row, *time_); }
  // A number for the join's own use, such as a count of matches. It starts at 0, and is saved.
  uint32_t& tally(RowId row) { return rows_.header(row).tally; }
  uint32_t tally(RowId row) const { return rows_.header(row).tally; }
  // NULL for kNoRow. Variable-length values view the SteM, with padding, until it next changes.
  Vector Gather(uint32_t column, std::span<const RowId> rows, Arena& arena) const {
    return rows_.Gather(column, rows, arena);
  }
  std::span<const Type> types() const { return rows_.types(); }
  size_t size() const { return rows_.size(); }
  // In order of arrival. It walks all rows, between steps.
  std::vector<RowId> RowsOf(IntakeId owner) const;

  // Frees rows that are no longer needed, each intake's in order of arrival and by whole buckets of
  // time, of which a retention spans at least 16. So a row may stay a little longer than it must.
  void Expire(int64_t watermark, Retention retention);
  // The lowest watermark at which Expire has work.
  int64_t due() const { return schedule_.empty() ? kEndOfTime : schedule_.begin()->first; }
  // Retentions have changed. It is then due at once.
  void Reschedule();

  // The rest is called with nothing staged.

  // Whether so much memory is unused that Compact pays for itself.
  bool sparse() const { return rows_.sparse(); }
  // Returns each row's new number, by its old one.
  std::vector<RowId> Compact();

  // Frees each intake's rows of steps before the given one. It walks all rows, which have no time.
  void ForgetBefore(absl::FunctionRef<uint64_t(IntakeId)> first_step);

  // As in Stem.
  void Forget(std::span<const IntakeId> intakes);
  size_t bytes() const;
  void Measure(std::span<size_t> bytes_by_intake) const;
  void Save(ByteWriter& out) const;
  // It must have at least the columns that were saved.
  void Load(ByteReader& in);

 private:
  // An intake's rows in order of arrival, linked by their headers.
  struct Queue {
    RowId first = kNoRow;
    RowId last = kNoRow;
    int64_t due = kBeginningOfTime;
  };

  void Add(const Changes& changes, RowIndexes rows);
  void TakeBack(const Changes& changes, RowIndexes rows);
  void FindOldest(const Probes& probes, std::span<RowId> rows) const;
  void Enqueue(std::span<const RowId> rows);
  void Erase(std::span<const RowId> rows);

  StoredRows rows_;
  std::optional<uint32_t> time_;
  std::vector<RowIndex> indexes_;
  std::optional<RowIndex> whole_rows_;  // If it retracts: the rows that can be taken back.

  std::vector<RowId> arriving_;
  std::vector<RowId> leaving_;
  bool has_cancelled_ = false;  // Whether some of `arriving_` have been taken back.

  absl::btree_map<IntakeId, Queue> queues_;
  absl::btree_set<std::pair<int64_t, IntakeId>> schedule_;
};

}  // namespace weir
