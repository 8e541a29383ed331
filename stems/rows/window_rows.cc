// The rows of tumbling and hopping windows. A row is held once, and waits for each of its windows
// in turn.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/types/datetime.h"
#include "stems/held/per_member.h"
#include "stems/held/row_order.h"
#include "stems/held/timers.h"
#include "stems/rows/queue_stem.h"
#include "stems/rows/window_bounds.h"

namespace weir {
namespace {

struct WindowRowsOperator final : PlainOperator {
  struct Member {
    Window window;
    int64_t first_start = kBeginningOfTime;  // Earlier windows may lack rows.
  };

  WindowRowsOperator(const WindowRows& spec, const OperatorInput& input)
      : output(WithWindowBounds(input, spec.time)), layout(input.types), time(spec.time) {}

  void AddMember(MemberId member, const OperatorSpec& spec, int64_t newest) override {
    const Window& window = std::get<WindowRows>(spec).window;
    const bool finite = IsFinite(Timestamp{newest});
    members.Set(member,
                {window, finite ? window.NextStart(window.StartAtOrBefore(newest)) : newest});
  }
  std::unique_ptr<Stem> MakeStem() const override;

  std::vector<Type> output;
  RowLayout layout;
  uint32_t time;
  PerMember<Member> members;
};

// An item's note is the start of the window whose end it waits for.
class WindowRowsStem final : public QueueStem {
 public:
  explicit WindowRowsStem(const WindowRowsOperator& op) : op_(op) {}

  void Insert(const Changes& changes) override {
    const Vector& times = changes.rows.columns[op_.time];
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      const std::optional<int64_t> time = TimeAt(times, row);
      if (!time || !IsFinite(Timestamp{*time})) continue;
      const auto& [window, first_start] = op_.members[changes.owners[row]];
      const int64_t start = std::max(window.FirstOpenStart(*time), first_start);
      if (start > *time) continue;
      queue().Push(DueAt(window.EndOf(start)), changes.owners[row], changes.rows, row, start);
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    ChangeBuffer out(op_.output, emit);
    queue().Seal();
    for (; queue().due() <= std::min(time.frontier(), kAtEnd); queue().Pop()) {
      EmitClosed(queue().front(), time.frontier(), out);
    }
    queue().Seal();
    out.Flush();
  }

 private:
  void EmitClosed(const TimeQueue::Item& item, int64_t frontier, ChangeBuffer& out) {
    const Window& window = op_.members[item.owner].window;
    const int64_t time = op_.layout.At(item.row, op_.time).As<Timestamp>().micros;
    for (int64_t start = item.note; start <= time; start = window.NextStart(start)) {
      const int64_t end = window.EndOf(start);
      if (end > frontier) {
        queue().Push({DueAt(end), item.owner, item.row, start});
        return;
      }
      AddWithWindow(item.owner, item.row, {start, end}, op_.output, out);
      if (!window.overlaps()) return;
    }
  }

  const WindowRowsOperator& op_;
};

std::unique_ptr<Stem> WindowRowsOperator::MakeStem() const {
  return std::make_unique<WindowRowsStem>(*this);
}

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const WindowRows& spec, const OperatorInput& input) {
  return std::make_unique<WindowRowsOperator>(spec, input);
}

}  // namespace weir
