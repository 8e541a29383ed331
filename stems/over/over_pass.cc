#include "stems/over/over_pass.h"

#include <algorithm>

#include "core/columns/packed_row.h"
#include "stems/held/timers.h"

namespace weir {
namespace {

using Kind = OverCall::Kind;

// The first `rows % parts` parts have one row more than the others.
int32_t Ntile(int64_t row, int64_t rows, int64_t parts) {
  const int64_t small = rows / parts;
  const int64_t in_large_parts = (rows % parts) * (small + 1);
  const int64_t part = row < in_large_parts ? row / (small + 1) : (row - (rows % parts)) / small;
  return static_cast<int32_t>(part + 1);
}

double Ratio(int64_t part, int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

OverPass::OverPass(const OverPlan& plan, FrameAggregates& aggregates, Emit emit)
    : plan_(plan),
      aggregates_(aggregates),
      emit_(emit),
      arguments_(std::span(plan.input.types).first(plan.aggregated_columns), fill_states_),
      results_(plan.output, plan.aggregates ? Emit(add_aggregates_) : emit) {}

void OverPass::AddAggregates::operator()(const Changes& rows) const {
  pass.arguments_.Flush();
  Arena arena;
  Changes finished = rows;
  pass.aggregates_.Finish(std::span(finished.rows.columns).subspan(pass.plan_.input.types.size()),
                          arena);
  pass.emit_(finished);
}

void OverPass::Append(OverPartition& partition, std::string_view row, int64_t time) {
  OverPartition::Note note{.time = time};
  const int64_t last = partition.rows.limit() - 1;
  if (!partition.all_emitted() && partition.rows.note(last).time == time) {
    note.follows_peer = plan_.order.Compare(partition.rows.row(last), row) == 0 ? 1 : 0;
  }
  if (plan_.aggregates) {
    note.state = aggregates_.NewState();
    arguments_.Begin(note.state, 1);
    arguments_.AddPacked(plan_.order.layout().Head(row, plan_.aggregated_columns),
                         plan_.aggregated_columns);
  }
  partition.rows.Append(row, note);
}

std::optional<int64_t> OverPass::Drain(OverPartition& partition, MemberId member, int64_t horizon) {
  partition.cursors.resize(plan_.frames.size());
  if (plan_.pins) partition.pinned.resize(plan_.spec.calls.size());
  std::optional<int64_t> wait;
  while (!partition.all_emitted()) {
    wait = Reach(partition, horizon);
    if (wait) break;
    EmitNext(partition, member);
  }
  if (horizon != kEndOfTime) DropUnreachable(partition);
  return wait;
}

void OverPass::Close(OverPartition& partition, MemberId member) {
  Drain(partition, member, kEndOfTime);
  aggregates_.Free(partition);
  partition.rows.Clear();
  partition.next = {};
  partition.cursors.clear();
  partition.pinned.clear();
}

void OverPass::Flush() {
  results_.Flush();
  arguments_.Flush();
  aggregates_.Sweep();
}

// Finds the peers and the frames of the next row, or what it must wait for.
std::optional<int64_t> OverPass::Reach(OverPartition& partition, int64_t horizon) const {
  const auto& rows = partition.rows;
  OverPartition::Position& next = partition.next;
  if (horizon != kEndOfTime) {
    if (plan_.needs_whole_partition || plan_.rows_after >= rows.limit() - next.row) return kAtEnd;
    if (const int64_t time = rows.note(next.row).time; time >= horizon) return DueAt(time + 1);
  }
  if (next.row == next.peers_end) {
    next.peers_begin = next.peers_end++;
    while (next.peers_end < rows.limit() && rows.note(next.peers_end).follows_peer != 0)
      ++next.peers_end;
    ++next.dense_rank;
  }
  for (size_t frame = 0; frame < plan_.frames.size(); ++frame) {
    if (const auto wait =
            plan_.frames[frame].frame.Reach(partition, horizon, partition.cursors[frame])) {
      return wait;
    }
  }
  return std::nullopt;
}

void OverPass::EmitNext(OverPartition& partition, MemberId member) {
  results_.Begin(member, 1);
  results_.AddPacked(partition.rows.row(partition.next.row), plan_.input.types.size());
  for (size_t index = 0; index < plan_.spec.calls.size(); ++index) AddCall(index, partition);
  for (size_t frame = 0; frame < plan_.frames.size(); ++frame) {
    RowCursor& cursor = partition.cursors[frame];
    aggregates_.Request(frame, partition, cursor);
    cursor.filled = cursor.end;
  }
  ++partition.next.row;
  if (aggregates_.crowded()) results_.Flush();
}

Datum OverPass::Argument(size_t index, size_t argument, const OverPartition& partition,
                         int64_t row) const {
  return plan_.order.layout().At(partition.rows.row(row),
                                 plan_.spec.calls[index].call.arguments[argument]);
}

void OverPass::AddCall(size_t index, OverPartition& partition) {
  const OverCall& call = plan_.spec.calls[index];
  const OverPartition::Position& next = partition.next;
  const int64_t rows = partition.rows.limit();
  const Datum null = Datum::Null(call.call.type.id);
  switch (call.kind) {
    case Kind::kAggregate:
      return results_.Add(null);
    case Kind::kRowNumber:
      return results_.Add(Datum::Of(next.row + 1));
    case Kind::kRank:
      return results_.Add(Datum::Of(next.peers_begin + 1));
    case Kind::kDenseRank:
      return results_.Add(Datum::Of(next.dense_rank));
    case Kind::kLag:
      if (call.offset <= next.row && call.offset > next.row - rows) {
        return results_.Add(Argument(index, 0, partition, next.row - call.offset));
      }
      return results_.Add(call.call.arguments.size() > 1 ? Argument(index, 1, partition, next.row)
                                                         : null);
    case Kind::kFirstValue:
      return AddNthValue(index, 0, partition);
    case Kind::kNthValue:
      return AddNthValue(index, call.offset - 1, partition);
    case Kind::kLastValue: {
      const RowCursor& cursor = partition.cursors[plan_.frame_of[index]];
      return results_.Add(cursor.start < cursor.end ? Argument(index, 0, partition, cursor.end - 1)
                                                    : null);
    }
    case Kind::kPercentRank:
      return results_.Add(Datum::Of(Ratio(next.peers_begin, rows - 1)));
    case Kind::kCumeDist:
      return results_.Add(Datum::Of(Ratio(next.peers_end, rows)));
    case Kind::kNtile:
      return results_.Add(Datum::Of(Ntile(next.row, rows, call.offset)));
  }
}

void OverPass::AddNthValue(size_t index, int64_t skipped, OverPartition& partition) {
  const size_t frame = plan_.frame_of[index];
  const RowCursor& cursor = partition.cursors[frame];
  if (skipped >= cursor.end - cursor.start) {
    results_.Add(Datum::Null(plan_.spec.calls[index].call.type.id));
  } else if (plan_.frames[frame].frame.starts_with_partition()) {
    std::string& pinned = partition.pinned[index];
    if (pinned.empty()) {
      PackValue(Argument(index, 0, partition, skipped), pinned);
      partition.pinned_bytes += pinned.size();
    }
    results_.AddPacked(pinned, 1);
  } else {
    results_.Add(Argument(index, 0, partition, cursor.start + skipped));
  }
}

void OverPass::DropUnreachable(OverPartition& partition) {
  int64_t first = partition.next.row - plan_.rows_before;
  for (size_t frame = 0; frame < plan_.frames.size(); ++frame) {
    const RowCursor& cursor = partition.cursors[frame];
    // The last row of a frame stays for last_value.
    const bool unbounded = plan_.frames[frame].frame.starts_with_partition();
    first = std::min(first, unbounded ? cursor.filled - (plan_.last_values ? 1 : 0) : cursor.start);
  }
  if (first <= partition.rows.first()) return;
  for (int64_t row = partition.rows.first(); row < first; ++row) {
    aggregates_.Free(partition.rows.note(row).state);
  }
  partition.rows.DropBefore(first);
}

}  // namespace weir
