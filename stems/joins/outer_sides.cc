#include "stems/joins/outer_sides.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "stems/selection.h"

namespace weir {
namespace {

using Rows = OuterSides::Rows;

// Probing calls testing, which calls emitting, so each has memory of its own.
enum class Task : uint8_t { kProbing, kTesting, kEmitting };

Arena& FreshArena(Task task) {
  thread_local std::array<Arena, 3> arenas;
  Arena& arena = arenas[static_cast<size_t>(task)];
  arena.Reset();
  return arena;
}

template <typename Function>
auto MapRows(Rows rows, Arena& arena, Function function) {
  using T = decltype(function(RowId()));
  const std::span<T> results(arena.Allocate<T>(rows.size()), rows.size());
  std::ranges::transform(rows, results.begin(), function);
  return results;
}

std::span<const IntakeId> OwnersOf(const JoinStem& stem, Rows rows, Arena& arena) {
  return MapRows(rows, arena, [&](RowId row) { return stem.intake(row); });
}

// Those from `begin` up to `end`. A SteM lacks the columns that were added since its last rows
// came.
void AppendColumns(const JoinStem& stem, std::span<const Type> types, uint32_t begin, uint32_t end,
                   Rows rows, Arena& arena, Batch& output) {
  for (uint32_t column = begin; column < end; ++column) {
    if (column < stem.types().size()) {
      output.columns.push_back(stem.Gather(column, rows, arena));
      continue;
    }
    Vector& nulls =
        output.columns.emplace_back(Vector::Allocate(types[column], rows.size(), arena));
    for (uint32_t i = 0; i < rows.size(); ++i) nulls.SetState(i, RowState::kNull);
  }
}

}  // namespace

JoinStem::Probes OuterSides::ProbesOf(uint32_t port, Rows rows, Arena& arena) const {
  const JoinStem& stem = stems_[port];
  JoinStem::Probes probes = {
      .key = MapRows(plan_.layout(port).indexes.front(), arena,
                     [&](uint32_t column) { return stem.Gather(column, rows, arena); }),
      .intakes = OwnersOf(stem, rows, arena)};
  if (plan_.bounded()) {
    probes.ranges = MapRows(rows, arena, [&](RowId row) {
      return plan_.GapsOf(stem.intake(row)).RangeOf(OtherPort(port), port, stem.time(row));
    });
  }
  return probes;
}

void OuterSides::FindAll(uint32_t port, Rows rows, OnPairs on_pairs, Fail fail) const {
  const JoinStem::Probes probes = ProbesOf(port, rows, FreshArena(Task::kProbing));
  stems_[OtherPort(port)].Probe(probes, [&](RowIndexes sources, Rows found) {
    std::array<RowId, kBatchRows> own;
    std::ranges::transform(sources, own.begin(), [&](uint32_t i) { return rows[i]; });
    Pairs pairs = {found, found};
    pairs[port] = std::span(own).first(found.size());
    Test(pairs, on_pairs, fail);
  });
}

// Each round tries twice as many rows of the right for each row of the left that is still looking.
void OuterSides::FindAny(Rows rows, OnPairs on_pairs, Fail fail) const {
  const JoinStem& right = stems_[kRightPort];
  const JoinStem::Probes probes = ProbesOf(kLeftPort, rows, FreshArena(Task::kProbing));
  std::array<RowId, kBatchRows> next;
  right.FindNewest(probes, next);
  std::vector<uint32_t> looking;
  for (uint32_t i = 0; i < rows.size(); ++i) {
    if (next[i] != kNoRow) looking.push_back(i);
  }

  std::array<std::array<RowId, kBatchRows>, 2> tried;
  for (size_t tries = 1; !looking.empty(); tries *= 2) {
    tries = std::min(tries, kBatchRows / looking.size());
    size_t count = 0;
    for (const uint32_t i : looking) {
      const int64_t low = probes.ranges.empty() ? kBeginningOfTime : probes.ranges[i].low;
      for (const size_t end = count + tries; count < end && next[i] != kNoRow; ++count) {
        tried[kLeftPort][count] = rows[i];
        tried[kRightPort][count] = std::exchange(next[i], right.Previous(0, next[i], low));
      }
    }
    const auto stop_looking = [&](const Pairs& pairs) {
      auto i = looking.begin();
      for (const RowId row : pairs[kLeftPort]) {
        while (rows[*i] != row) ++i;
        next[*i] = kNoRow;
      }
      on_pairs(pairs);
    };
    Test({Rows(tried[kLeftPort]).first(count), Rows(tried[kRightPort]).first(count)}, stop_looking,
         fail);
    if (plan_.asks_only_for_key()) return;
    std::erase_if(looking, [&](uint32_t i) { return next[i] == kNoRow; });
  }
}

void OuterSides::FindNewestAlike(uint32_t port, Rows rows, std::span<RowId> newest) const {
  JoinStem::Probes probes = ProbesOf(port, rows, FreshArena(Task::kProbing));
  probes.ranges = {};
  stems_[port].FindNewest(probes, newest);
}

void OuterSides::Test(const Pairs& pairs, OnPairs on_pairs, Fail fail) const {
  const Template* condition = plan_.condition();
  if (condition == nullptr) return on_pairs(pairs);

  Arena& arena = FreshArena(Task::kTesting);
  const JoinStem& left = stems_[kLeftPort];
  const size_t width = plan_.width(kLeftPort);
  Batch both;
  both.size = pairs[kLeftPort].size();
  both.columns.resize(width + plan_.width(kRightPort));
  for (const uint32_t column : plan_.condition_columns()) {
    const uint32_t port = column < width ? kLeftPort : kRightPort;
    both.columns[column] = stems_[port].Gather(column - (port * width), pairs[port], arena);
  }
  const RowIndexes parameters = MapRows(
      pairs[kLeftPort], arena, [&](RowId row) { return plan_.ParametersOf(left.intake(row)); });
  const Vector holds = condition->Evaluate(0, both, {}, parameters, arena);

  const std::span passed(arena.Allocate<uint32_t>(both.size), both.size);
  size_t count = 0;
  for (uint32_t i = 0; i < both.size; ++i) {
    const RowState state = holds.state(i);
    if (IsError(state)) fail(left.intake(pairs[kLeftPort][i]), state);
    if (state == RowState::kValue && holds.Get<bool>(i)) passed[count++] = i;
  }
  if (count == 0) return;
  on_pairs({Select(pairs[kLeftPort], passed.first(count), arena),
            Select(pairs[kRightPort], passed.first(count), arena)});
}

void OuterSides::EmitPairs(const Pairs& pairs, int8_t diff, Emit emit) const {
  EmitRows({&stems_[kLeftPort], &stems_[kRightPort]}, pairs, true, diff, emit);
}

void OuterSides::EmitAlone(uint32_t port, const JoinStem& stem, Rows rows, bool matched,
                           int8_t diff, Emit emit) const {
  static const std::vector<RowId> kNoRows(kBatchRows, kNoRow);
  std::array stems = {&stems_[kLeftPort], &stems_[kRightPort]};
  stems[port] = &stem;
  ForEachBatch(rows, [&](Rows some) {
    Pairs pairs = {some, some};
    pairs[OtherPort(port)] = Rows(kNoRows).first(some.size());
    EmitRows(stems, pairs, matched, diff, emit);
  });
}

void OuterSides::EmitRows(const std::array<const JoinStem*, 2>& stems, const Pairs& pairs,
                          bool matched, int8_t diff, Emit emit) const {
  Arena& arena = FreshArena(Task::kEmitting);
  const uint32_t present = pairs[kLeftPort].front() != kNoRow ? kLeftPort : kRightPort;
  Changes output = {.owners = OwnersOf(*stems[present], pairs[present], arena)};
  const uint32_t size = output.rows.size = output.owners.size();
  if (diff < 0) output.diffs = MapRows(pairs[present], arena, [&](RowId /*row*/) { return diff; });

  const auto append = [&](uint32_t port, uint32_t begin, uint32_t end) {
    AppendColumns(*stems[port], plan_.layout(port).types, begin, end, pairs[port], arena,
                  output.rows);
  };
  append(kLeftPort, 0, plan_.width(kLeftPort));
  if (plan_.shows_pairs()) append(kRightPort, 0, plan_.width(kRightPort));
  if (plan_.kind() == JoinKind::kMark) {
    Vector& marks = output.rows.columns.emplace_back(Vector::Allocate(TypeId::kBool, size, arena));
    for (uint32_t i = 0; i < size; ++i) marks.Set(i, matched);
  }
  append(kLeftPort, plan_.width(kLeftPort), plan_.layout(kLeftPort).types.size());
  emit(output);
}

}  // namespace weir
