#include "stems/over/frame.h"

#include <algorithm>

#include "core/types/datetime.h"
#include "stems/held/timers.h"

namespace weir {
namespace {

// More rows than a partition can have, and few enough to add to a row's number.
constexpr int64_t kCountlessRows = int64_t{1} << 62;

}  // namespace

OverFrame::OverFrame(const OverCall& call, std::span<const SortKey> order, const RowLayout& layout)
    : layout_(layout),
      column_(order.empty() ? 0 : order.front().column),
      by_rows_(call.by_rows),
      start_(MakeEnd(call.start, order)),
      end_(MakeEnd(call.end, order)) {}

OverFrame::End OverFrame::MakeEnd(const OverCall::Bound& bound,
                                  std::span<const SortKey> order) const {
  End end{.kind = bound.kind};
  if (bound.kind != Kind::kPreceding && bound.kind != Kind::kFollowing) return end;
  end.distance = bound.distance;
  if (by_rows_) {
    const int64_t rows = std::min(bound.distance.As<int64_t>(), kCountlessRows);
    end.rows = bound.kind == Kind::kPreceding ? -rows : rows;
  } else {
    end.range.emplace(bound, order.front());
  }
  return end;
}

bool OverFrame::SameAs(const OverCall& call) const {
  const auto same = [](const End& end, const OverCall::Bound& bound) {
    return end.kind == bound.kind && (end.distance.is_null() || end.distance.datum().bytes() ==
                                                                    bound.distance.datum().bytes());
  };
  return by_rows_ == call.by_rows && same(start_, call.start) && same(end_, call.end);
}

int64_t OverFrame::Find(const End& end, bool inclusive, const OverPartition& partition,
                        int64_t from) const {
  if (end.kind == Kind::kUnboundedPreceding) return 0;
  if (end.kind == Kind::kUnboundedFollowing) return kCountlessRows;
  if (by_rows_) return partition.next.row + end.rows + (inclusive ? 1 : 0);
  if (!end.range) return inclusive ? partition.next.peers_end : partition.next.peers_begin;
  const auto& rows = partition.rows;
  const Datum current = layout_.At(rows.row(partition.next.row), column_);
  while (from < rows.limit() &&
         end.range->Compare(layout_.At(rows.row(from), column_), current) < (inclusive ? 1 : 0)) {
    ++from;
  }
  return from;
}

std::optional<int64_t> OverFrame::Reach(const OverPartition& partition, int64_t horizon,
                                        RowCursor& cursor) const {
  const int64_t limit = partition.rows.limit();
  const int64_t end = Find(end_, true, partition, cursor.end);
  cursor.end = std::clamp(end, cursor.end, limit);
  if (horizon != kEndOfTime) {
    if (end > limit) return kAtEnd;
    if (end == limit && end_.range) {
      const int64_t time = partition.rows.note(partition.next.row).time;
      const bool finite = time >= kFirstMicros && time <= kLastMicros;
      const __int128 last = finite ? end_.range->OfTime(time) : time;
      if (last >= horizon) return DueAt(last + 1);
    }
  }
  cursor.start = std::clamp(Find(start_, false, partition, cursor.start), cursor.start, limit);
  cursor.end = std::max(cursor.end, cursor.start);
  return std::nullopt;
}

std::optional<__int128> OverFrame::Lifetime() const {
  if (starts_with_partition() || start_.rows < 0) return std::nullopt;
  return start_.range ? std::max<__int128>(start_.range->LongestReachBack(), 0) : 0;
}

}  // namespace weir
