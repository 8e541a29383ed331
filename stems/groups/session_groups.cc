// GROUP BY the sessions of each key.
//
// Rows come in any order, so a key may have many open sessions, and a row may join two of them.
#include <absl/container/btree_map.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "core/types/datetime.h"
#include "stems/groups/aggregate_set.h"
#include "stems/groups/group_table.h"
#include "stems/specs.h"

namespace weir {
namespace {

constexpr StateId kNoSession = std::numeric_limits<StateId>::max();

int64_t AfterGap(int64_t time, int64_t gap) {
  return static_cast<int64_t>(std::min<__int128>(__int128{time} + gap, kEndOfTime));
}

struct Shape {
  struct Member {
    int64_t gap_micros = 0;
    int64_t first_whole_start = kBeginningOfTime;  // An earlier session may lack rows.
  };

  uint32_t time = 0;
  std::vector<AggregateCall> aggregates;
  OperatorInput input;
  std::vector<Member> members;
};

class SessionStem final : public Stem {
 public:
  explicit SessionStem(const Shape& shape)
      : shape_(shape),
        table_(std::span(shape.input.types).first(shape.input.keys)),
        states_(shape.aggregates, shape.input.types, /*retracts=*/false) {}

  void Insert(const Changes& changes) override {
    thread_local std::vector<uint32_t> rows;
    thread_local std::vector<uint32_t> ids;  // Of each row's group, and then of its session.
    const Vector& times = changes.rows.columns[shape_.time];
    const auto time_of = [&](uint32_t row) { return times.Get<int64_t>(row); };
    rows.clear();
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      if (times.state(row) == RowState::kValue && IsFinite(Timestamp{time_of(row)})) {
        rows.push_back(row);
      }
    }
    ids.resize(rows.size());
    table_.FindOrAdd(changes.rows.columns, changes.owners, rows, ids);
    keys_.resize(table_.limit());

    size_t added = 0;
    const auto add_until = [&](size_t end) {
      states_.Resize(sessions_.size());
      states_.Add(changes.rows, RowIndexes(rows).subspan(added, end - added),
                  StateIds(ids).subspan(added, end - added), {});
      added = end;
    };
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto [session, joined] = Place(ids[i], time_of(rows[i]));
      if (joined != kNoSession) {
        add_until(i);
        states_.Merge(joined, session);
        states_.Clear({&joined, 1});
      }
      ids[i] = session;
    }
    add_until(rows.size());
  }

  void Advance(const StepTime& time, Emit emit) override {
    const std::vector<StateId> closed = TakeClosed(time.frontier());
    std::vector<StateId> whole;
    for (const StateId id : closed) {
      const Session& session = sessions_[id];
      if (session.start >= MemberOf(session.group).first_whole_start) whole.push_back(id);
    }
    Arena arena;
    for (size_t begin = 0; begin < whole.size(); begin += kBatchRows) {
      EmitSessions(
          StateIds(whole).subspan(begin, std::min<size_t>(kBatchRows, whole.size() - begin)), arena,
          emit);
      arena.Reset();
    }
    states_.Clear(closed);
    for (const StateId id : closed) Remove(id);
    free_.insert(free_.end(), closed.begin(), closed.end());
    CompactIfSparse();
  }
  int64_t due() const override { return timers_.empty() ? kEndOfTime : timers_.front().first; }

  void Forget(std::span<const IntakeId> intakes) override {
    std::vector<StateId> gone;
    for (const auto& [place, id] : by_start_) {
      if (std::ranges::binary_search(intakes, table_.intake(place.first))) gone.push_back(id);
    }
    states_.Clear(gone);
    for (const StateId id : gone) Remove(id);
    CompactIfSparse();
  }

  size_t bytes() const override {
    return sizeof *this + table_.bytes() + states_.bytes() + (keys_.capacity() * sizeof(Key)) +
           (sessions_.capacity() * sizeof(Session)) + (free_.capacity() * sizeof(StateId)) +
           (timers_.capacity() * sizeof(Timer)) + (by_start_.size() * kIndexBytes);
  }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    table_.ForEach([&](GroupId group) {
      bytes_by_intake[table_.intake(group)] += table_.BytesOf(group) + sizeof(Key);
    });
    for (const auto& [place, id] : by_start_) {
      bytes_by_intake[table_.intake(place.first)] +=
          sizeof(Session) + sizeof(Timer) + kIndexBytes + states_.BytesOf(id);
    }
  }

  void Save(ByteWriter& out) const override {
    table_.Save(out);
    out.Write(by_start_.size());
    for (const auto& [place, id] : by_start_) {
      out.Write(sessions_[id].group);
      out.Write(sessions_[id].start);
      out.Write(sessions_[id].end);
      states_.Save(id, out);
    }
  }
  void Load(ByteReader& in) override {
    table_.Load(in);
    keys_.resize(table_.limit());
    for (auto left = in.Read<size_t>(); left > 0; --left) {
      const StateId id = Open({in.Read<GroupId>(), in.Read<int64_t>(), in.Read<int64_t>()});
      states_.Resize(sessions_.size());
      states_.Load(id, in);
    }
  }

 private:
  struct Session {
    GroupId group = kNoGroup;  // Or kNoGroup if it is gone.
    int64_t start = 0;
    int64_t end = 0;
  };
  struct Key {
    StateId last = kNoSession;  // The session that starts last, and so closes last.
    uint32_t open = 0;
  };
  // A session has one timer, which is set for its end or earlier, and frees its number.
  using Timer = std::pair<int64_t, StateId>;
  // An entry of by_start_, in a node that is three quarters full.
  static constexpr size_t kIndexBytes = 32;

  const Shape::Member& MemberOf(GroupId group) const {
    return shape_.members[table_.intake(group)];
  }

  // Gives the session of a row, and a later one that the row has joined to it, if any.
  std::pair<StateId, StateId> Place(GroupId group, int64_t time) {
    const int64_t end = AfterGap(time, MemberOf(group).gap_micros);
    const StateId last = keys_[group].last;
    StateId before = last;
    StateId after = kNoSession;
    if (last != kNoSession && time < sessions_[last].start) {
      const auto next = by_start_.upper_bound({group, time});
      if (sessions_[next->second].start < end) after = next->second;
      const bool is_first = next == by_start_.begin() || std::prev(next)->first.first != group;
      before = is_first ? kNoSession : std::prev(next)->second;
    }
    if (before != kNoSession && time < sessions_[before].end) {
      sessions_[before].end = std::max(sessions_[before].end, end);
      if (after != kNoSession) {
        sessions_[before].end = sessions_[after].end;
        if (after == last) keys_[group].last = before;
        Remove(after);
      }
      return {before, after};
    }
    if (after == kNoSession) return {Open({group, time, end}), kNoSession};
    by_start_.erase({group, std::exchange(sessions_[after].start, time)});
    by_start_[{group, time}] = after;
    return {after, kNoSession};
  }

  StateId Open(const Session& session) {
    if (free_.empty()) {
      free_.push_back(sessions_.size());
      sessions_.emplace_back();
    }
    const StateId id = free_.back();
    free_.pop_back();
    sessions_[id] = session;
    by_start_[{session.group, session.start}] = id;
    Key& key = keys_[session.group];
    if (key.open++ == 0 || session.start > sessions_[key.last].start) key.last = id;
    SetTimer(id);
    return id;
  }

  void Remove(StateId id) {
    const Session session = std::exchange(sessions_[id], {});
    by_start_.erase({session.group, session.start});
    if (--keys_[session.group].open > 0) return;
    keys_[session.group] = {};
    table_.Erase(session.group);
  }

  void SetTimer(StateId id) {
    timers_.emplace_back(sessions_[id].end, id);
    std::ranges::push_heap(timers_, std::greater());
  }

  // In an order that does not depend on the numbers of sessions, which Load does not keep.
  std::vector<StateId> TakeClosed(int64_t frontier) {
    std::vector<StateId> closed;
    while (!timers_.empty() && timers_.front().first <= frontier) {
      const StateId id = timers_.front().second;
      std::ranges::pop_heap(timers_, std::greater());
      timers_.pop_back();
      if (sessions_[id].group == kNoGroup) {
        free_.push_back(id);
      } else if (sessions_[id].end <= frontier) {
        closed.push_back(id);
      } else {
        SetTimer(id);
      }
    }
    std::ranges::sort(closed, {}, [&](StateId id) {
      return std::tuple(sessions_[id].end, sessions_[id].group, sessions_[id].start);
    });
    return closed;
  }

  void EmitSessions(StateIds ids, Arena& arena, Emit emit) const {
    const auto count = static_cast<uint32_t>(ids.size());
    const Type time_type = shape_.input.types[shape_.time].WithoutModifier();
    Vector starts = Vector::Allocate(time_type, count, arena);
    Vector ends = Vector::Allocate(time_type, count, arena);
    auto* groups = arena.Allocate<GroupId>(count);
    for (uint32_t i = 0; i < count; ++i) {
      const Session& session = sessions_[ids[i]];
      groups[i] = session.group;
      starts.Set(i, Timestamp{session.start});
      ends.Set(i, FromMicros<Timestamp>(session.end));
    }
    Changes changes{.rows = {.size = count}};
    changes.owners = table_.Unpack({groups, count}, arena, changes.rows.columns);
    changes.rows.columns.insert(changes.rows.columns.end(), {starts, ends});
    states_.Finish(ids, arena, changes.rows.columns);
    emit(changes);
  }

  void CompactIfSparse() {
    const size_t open = by_start_.size();
    if (!table_.sparse() && sessions_.size() <= 64 + (4 * open)) return;
    std::vector<StateId> kept;
    kept.reserve(open);
    for (const auto& [place, id] : std::exchange(by_start_, {})) kept.push_back(id);
    states_.KeepOnly(kept);
    std::vector<Session> sessions = std::exchange(sessions_, {});
    KeepOnly(kept, sessions);
    if (table_.sparse()) {
      const std::vector<GroupId> groups = table_.Compact();
      for (Session& session : sessions) {
        session.group = std::ranges::lower_bound(groups, session.group) - groups.begin();
      }
    }
    keys_ = std::vector<Key>(table_.limit());
    free_ = std::vector<StateId>();
    timers_ = std::vector<Timer>();
    for (const Session& session : sessions) Open(session);
  }

  const Shape& shape_;
  GroupTable table_;
  std::vector<Key> keys_;  // By group.
  std::vector<Session> sessions_;
  AggregateSet states_;  // By session.
  std::vector<StateId> free_;
  absl::btree_map<std::pair<GroupId, int64_t>, StateId> by_start_;
  std::vector<Timer> timers_;  // A heap, earliest first.
};

class SessionOperator final : public PlainOperator {
 public:
  explicit SessionOperator(Shape shape) : shape_(std::move(shape)) {}

  void AddMember(MemberId member, const OperatorSpec& spec, int64_t newest) override {
    const int64_t gap = std::get<SessionGroups>(spec).gap_micros;
    if (member >= shape_.members.size()) shape_.members.resize(member + 1);
    shape_.members[member] = {gap, newest == kBeginningOfTime ? newest : AfterGap(newest, gap)};
  }
  std::unique_ptr<Stem> MakeStem() const override { return std::make_unique<SessionStem>(shape_); }

 private:
  Shape shape_;
};

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const SessionGroups& spec, const OperatorInput& input) {
  return std::make_unique<SessionOperator>(Shape{spec.time, spec.aggregates, input});
}

}  // namespace weir
