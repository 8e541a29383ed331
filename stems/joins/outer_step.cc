#include "stems/joins/outer_step.h"

#include <algorithm>

namespace weir {
namespace {

using Pairs = OuterSides::Pairs;

// Rows that a first match settles are hidden between such runs of probes, so that each is walked
// over only so often.
constexpr size_t kProbesPerRetirement = 64;

enum class Shown : uint8_t { kNot, kUnmatched, kMatched, kLeaving };
constexpr uint32_t kShownValues = 4;

// What a row's tally holds.
struct Standing {
  uint32_t matches = 0;  // At most 1 if they cannot be taken back.
  Shown shown = Shown::kNot;
};

Standing StandingOf(const JoinStem& stem, RowId row) {
  return {stem.tally(row) / kShownValues, static_cast<Shown>(stem.tally(row) % kShownValues)};
}

void SetStanding(JoinStem& stem, RowId row, Standing standing) {
  stem.tally(row) = (standing.matches * kShownValues) + static_cast<uint32_t>(standing.shown);
}

// Rows of one port, by how they come out alone.
class LoneRows {
 public:
  void Add(RowId row, Shown shown) {
    if (shown == Shown::kUnmatched) unmatched_.push_back(row);
    if (shown == Shown::kMatched) matched_.push_back(row);
  }
  void Send(const OuterSides& sides, uint32_t port, int8_t diff, Emit emit) const {
    sides.EmitAlone(port, sides[port], matched_, true, diff, emit);
    sides.EmitAlone(port, sides[port], unmatched_, false, diff, emit);
  }

 private:
  std::vector<RowId> matched_;
  std::vector<RowId> unmatched_;
};

// For pairs that have been tested before.
void IgnoreFailure(IntakeId /*intake*/, RowState /*error*/) {}

}  // namespace

void OuterStep::Run(uint64_t step) {
  for (const uint32_t port : kBothPorts) Withdraw(port);
  for (const uint32_t port : kBothPorts) TakeBack(port);
  AddLeft(step);
  AddRight(step);
  for (const uint32_t port : kBothPorts) {
    std::erase_if(unmatched_[port],
                  [&](RowId row) { return StandingOf(sides_[port], row).matches > 0; });
  }
  // A mark stays for Replay, and other rows until they expire or are taken back.
  if (plan_.kind() != JoinKind::kMark && !plan_.bounded() && !plan_.retracts(kLeftPort))
    sides_[kLeftPort].Drop(settled_);
}

void OuterStep::Show(uint32_t port, Rows rows) {
  JoinStem& stem = sides_[port];
  LoneRows before;
  LoneRows after;
  for (const RowId row : rows) {
    const Standing standing = StandingOf(stem, row);
    const bool matched = standing.matches > 0;
    Shown shown = matched ? Shown::kMatched : Shown::kUnmatched;
    if (!plan_.Shows(port, matched)) shown = Shown::kNot;
    if (shown == standing.shown) continue;
    before.Add(row, standing.shown);
    after.Add(row, shown);
    SetStanding(stem, row, {standing.matches, shown});
  }
  before.Send(sides_, port, -1, emit_);
  after.Send(sides_, port, 1, emit_);
}

void OuterStep::Withdraw(uint32_t port) {
  JoinStem& stem = sides_[port];
  LoneRows shown;
  for (const RowId row : stem.leaving()) {
    shown.Add(row, StandingOf(stem, row).shown);
    SetStanding(stem, row, {0, Shown::kLeaving});
  }
  shown.Send(sides_, port, -1, emit_);
}

void OuterStep::TakeBack(uint32_t port) {
  const auto unmatch_all = [&](Rows rows) {
    ForEachBatch(rows, [&](Rows some) {
      sides_.FindAll(port, some, [&](const Pairs& pairs) { Unmatch(pairs); }, IgnoreFailure);
    });
  };
  if (port == kRightPort && plan_.asks_only_for_key()) {
    unmatch_all(LastOfTheirKeys());
  } else if (port == kRightPort || plan_.shows_pairs()) {
    unmatch_all(sides_[port].leaving());
  }
  sides_[port].RemoveLeaving();
}

std::vector<RowId> OuterStep::LastOfTheirKeys() const {
  const JoinStem& right = sides_[kRightPort];
  std::vector<RowId> last;
  ForEachBatch(right.leaving(), [&](Rows some) {
    std::array<RowId, kBatchRows> newest;
    sides_.FindNewestAlike(kRightPort, some, newest);
    for (size_t i = 0; i < some.size(); ++i) {
      if (newest[i] != some[i]) continue;
      RowId row = some[i];
      while (row != kNoRow && StandingOf(right, row).shown == Shown::kLeaving)
        row = right.Previous(0, row);
      if (row == kNoRow) last.push_back(some[i]);
    }
  });
  return last;
}

void OuterStep::Unmatch(const Pairs& pairs) {
  if (plan_.shows_pairs()) sides_.EmitPairs(pairs, -1, emit_);
  for (const uint32_t port : kBothPorts) {
    if (port == kRightPort && plan_.kind() != JoinKind::kFull) continue;
    for (const RowId row : pairs[port]) {
      Standing standing = StandingOf(sides_[port], row);
      if (standing.shown == Shown::kLeaving) continue;
      if (--standing.matches == 0) unmatched_[port].push_back(row);
      SetStanding(sides_[port], row, standing);
    }
  }
}

void OuterStep::AddLeft(uint64_t step) {
  JoinStem& left = sides_[kLeftPort];
  const auto match = [&](const Pairs& pairs) { Match(pairs); };
  const Rows arriving = left.arriving();
  ForEachBatch(arriving, [&](Rows some) {
    if (plan_.first_match_settles() || plan_.asks_only_for_key()) {
      sides_.FindAny(some, match, fail_);
    } else {
      sides_.FindAll(kLeftPort, some, match, fail_);
    }
  });
  unmatched_[kLeftPort].insert(unmatched_[kLeftPort].end(), arriving.begin(), arriving.end());
  left.Build(step);
  RetireSettled();
}

void OuterStep::AddRight(uint64_t step) {
  JoinStem& right = sides_[kRightPort];
  std::vector<RowId> arriving(right.arriving().begin(), right.arriving().end());
  right.Build(step);
  if (plan_.asks_only_for_key()) {
    const auto repeats = std::ranges::stable_partition(
        arriving, [&](RowId row) { return right.Previous(0, row) == kNoRow; });
    if (!plan_.retracts(kRightPort)) right.Drop(repeats);
    arriving.erase(repeats.begin(), repeats.end());
  }
  const size_t run = plan_.first_match_settles() ? kProbesPerRetirement : kBatchRows;
  for (size_t begin = 0; begin < arriving.size(); begin += run) {
    const Rows some = Rows(arriving).subspan(begin, std::min(run, arriving.size() - begin));
    sides_.FindAll(kRightPort, some, [&](const Pairs& pairs) { Match(pairs); }, fail_);
    RetireSettled();
  }
  if (plan_.kind() == JoinKind::kFull)
    unmatched_[kRightPort].insert(unmatched_[kRightPort].end(), arriving.begin(), arriving.end());
}

void OuterStep::Match(const Pairs& pairs) {
  for (const uint32_t port : kBothPorts) {
    if (port == kRightPort && plan_.kind() != JoinKind::kFull) continue;
    std::array<RowId, kBatchRows> newly_matched;
    size_t count = 0;
    for (const RowId row : pairs[port]) {
      Standing standing = StandingOf(sides_[port], row);
      if (standing.matches == 0) newly_matched[count++] = row;
      if (standing.matches == 0 || plan_.retracts(OtherPort(port))) ++standing.matches;
      SetStanding(sides_[port], row, standing);
    }
    const Rows rows = Rows(newly_matched).first(count);
    Show(port, rows);
    if (plan_.first_match_settles()) settled_.insert(settled_.end(), rows.begin(), rows.end());
  }
  if (plan_.shows_pairs()) sides_.EmitPairs(pairs, 1, emit_);
}

void OuterStep::RetireSettled() {
  sides_[kLeftPort].Hide(Rows(settled_).subspan(retired_));
  retired_ = settled_.size();
}

void OuterStep::Replay(const OuterPlan& plan, const OuterSides& sides, IntakeId intake, Emit emit) {
  for (const uint32_t port : kBothPorts) {
    if (port == kRightPort && plan.kind() != JoinKind::kFull) continue;
    const std::vector<RowId> rows = sides[port].RowsOf(intake);
    if (port == kLeftPort && plan.shows_pairs()) {
      ForEachBatch<RowId>(rows, [&](Rows some) {
        sides.FindAll(
            port, some, [&](const Pairs& pairs) { sides.EmitPairs(pairs, 1, emit); },
            IgnoreFailure);
      });
    }
    LoneRows shown;
    for (const RowId row : rows) shown.Add(row, StandingOf(sides[port], row).shown);
    shown.Send(sides, port, 1, emit);
  }
}

}  // namespace weir
