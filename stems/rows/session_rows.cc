// The rows of sessions. They reach their key only once the watermark is past them, and so in order
// of time: a key has one open session, and sessions never merge.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/types/datetime.h"
#include "stems/held/keyed_states.h"
#include "stems/held/per_member.h"
#include "stems/held/released_rows.h"
#include "stems/held/row_log.h"
#include "stems/held/time_queue.h"
#include "stems/rows/window_bounds.h"

namespace weir {
namespace {

struct SessionRowsOperator final : PlainOperator {
  struct Member {
    int64_t gap = 0;
    int64_t first_start = kBeginningOfTime;  // Earlier sessions may lack rows.
  };

  SessionRowsOperator(const SessionRows& spec, const OperatorInput& input)
      : output(WithWindowBounds(input, spec.time)), keys(input.keys), time(spec.time) {}

  void AddMember(MemberId member, const OperatorSpec& spec, int64_t newest) override {
    const int64_t gap = std::get<SessionRows>(spec).gap_micros;
    members.Set(member, {gap, newest == kBeginningOfTime ? newest : DueAt(__int128{newest} + gap)});
  }
  std::unique_ptr<Stem> MakeStem() const override;
  std::span<const Type> key_types() const { return std::span(output).first(keys); }

  std::vector<Type> output;
  uint32_t keys;
  uint32_t time;
  PerMember<Member> members;
};

class SessionRowsStem final : public Stem {
 public:
  explicit SessionRowsStem(const SessionRowsOperator& op) : op_(op), sessions_(op.key_types()) {}

  void Insert(const Changes& changes) override {
    const Vector& times = changes.rows.columns[op_.time];
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      const std::optional<int64_t> time = TimeAt(times, row);
      if (time && IsFinite(Timestamp{*time})) {
        waiting_.Push(*time, changes.owners[row], changes.rows, row);
      }
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    ChangeBuffer out(op_.output, emit);
    waiting_.Seal();
    thread_local ReleasedRows released;
    while (released.Take(waiting_, time.frontier(), false)) {
      Distribute(released, out);
      CloseUpTo(std::min(waiting_.due(), time.frontier()), out);
    }
    CloseUpTo(time.frontier(), out);
    sessions_.Shrink();
    out.Flush();
  }

  int64_t due() const override { return std::min(waiting_.due_past(), sessions_.due()); }

  void Forget(std::span<const IntakeId> intakes) override {
    waiting_.Forget(intakes);
    sessions_.Forget(intakes);
  }
  size_t bytes() const override { return waiting_.bytes() + sessions_.bytes(); }
  void Measure(std::span<size_t> bytes_by_intake) const override {
    waiting_.Measure(bytes_by_intake);
    sessions_.Measure(bytes_by_intake);
  }
  void Save(ByteWriter& out) const override {
    waiting_.Save(out);
    sessions_.Save(out, [&](const Session& session) { session.Save(out); });
  }
  void Load(ByteReader& in) override {
    waiting_.Load(in);
    sessions_.Load(in, [&](IntakeId, Session& session) { session.Load(in); });
  }

 private:
  using Session = RowLog<int64_t>;  // Each row with its time.

  int64_t EndOf(GroupId group) const {
    const Session& session = sessions_[group];
    const __int128 end =
        __int128{session.note(session.limit() - 1)} + op_.members[sessions_.intake(group)].gap;
    return end > kLastMicros ? kEndOfTime : static_cast<int64_t>(end);
  }

  void Distribute(ReleasedRows& released, ChangeBuffer& out) {
    released.FindGroups(op_.key_types(), sessions_);
    const RowLog<int64_t>& rows = released.rows();
    for (int64_t row = 0; row < rows.limit(); ++row) sessions_[released.group(row)].PrefetchEnd();
    for (int64_t row = 0; row < rows.limit(); ++row) {
      const GroupId group = released.group(row);
      const bool after_end = !sessions_[group].empty() && rows.note(row) >= EndOf(group);
      if (after_end) EmitSession(group, out);
      sessions_.Update(group, [&](Session& session) {
        if (after_end) session.Clear();
        session.Append(rows.row(row), rows.note(row));
      });
      sessions_.timers().WakeBy(group, DueAt(EndOf(group)));
    }
  }

  void CloseUpTo(int64_t frontier, ChangeBuffer& out) {
    while (const std::optional<GroupId> group = sessions_.timers().Fire(frontier)) {
      if (const int64_t end = EndOf(*group); end > frontier) {
        sessions_.timers().WakeBy(*group, DueAt(end));
      } else {
        EmitSession(*group, out);
        sessions_.Erase(*group);
      }
    }
  }

  void EmitSession(GroupId group, ChangeBuffer& out) const {
    const Session& session = sessions_[group];
    const MemberId member = sessions_.intake(group);
    const Window::Span window{session.note(0), EndOf(group)};
    if (window.start < op_.members[member].first_start) return;
    for (int64_t row = 0; row < session.limit(); ++row) {
      AddWithWindow(member, session.row(row), window, op_.output, out);
    }
  }

  const SessionRowsOperator& op_;
  TimeQueue waiting_;
  KeyedStates<Session> sessions_;
};

std::unique_ptr<Stem> SessionRowsOperator::MakeStem() const {
  return std::make_unique<SessionRowsStem>(*this);
}

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const SessionRows& spec, const OperatorInput& input) {
  return std::make_unique<SessionRowsOperator>(spec, input);
}

}  // namespace weir
